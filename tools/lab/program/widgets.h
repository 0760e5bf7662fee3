// Dear ImGui's widgets for the table of settings.
#pragma once

#include "lab/settings.h"

namespace weft::lab {

/// Shows a widget for every field, which edits it in place.
void showWidgets(Settings& settings);

/// The "weft lab" command that gives these settings, quoted for a shell.
std::string commandLine(const Settings& settings);

}  // namespace weft::lab
