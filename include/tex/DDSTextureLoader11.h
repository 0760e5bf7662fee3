// The name that DDSTextureLoader.h has in Microsoft's DirectXTex.
#pragma once

#include "DDSTextureLoader.h"
