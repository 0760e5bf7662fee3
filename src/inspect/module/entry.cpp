// The inspector's one exported symbol.
#include "inspect/session.h"

extern "C" [[gnu::visibility("default")]] weft::core::Inspector* weftCreateInspector(
    const weft::core::InspectorSettings& settings) {
  return weft::inspect::startSession(settings);
}
