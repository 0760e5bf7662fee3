// The name that the Direct3D 12 form of DDSTextureLoader.h has in Microsoft's DirectXTex.
#pragma once

#include "DDSTextureLoader.h"
