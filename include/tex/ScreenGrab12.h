// The name that the Direct3D 12 form of ScreenGrab.h has in Microsoft's DirectXTex.
#pragma once

#include "ScreenGrab.h"
