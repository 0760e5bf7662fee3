// Resolving multisampled textures.
#include "base/error.h"
#include "pipeline/transfer.h"

namespace weft::pipeline {

void run(const core::Resolve& /*resolve*/, WorkerPool& /*workers*/) { failNotImplemented("multisampling"); }

}  // namespace weft::pipeline
