// The name that WICTextureLoader.h has in Microsoft's DirectXTex.
#pragma once

#include "WICTextureLoader.h"
