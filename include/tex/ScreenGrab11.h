// The name that ScreenGrab.h has in Microsoft's DirectXTex.
#pragma once

#include "ScreenGrab.h"
