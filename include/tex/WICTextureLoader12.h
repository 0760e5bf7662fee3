// The name that the Direct3D 12 form of WICTextureLoader.h has in Microsoft's DirectXTex.
#pragma once

#include "WICTextureLoader.h"
