// The descriptors behind one of a shader's declarations, which from model 5.1 on may be an array.
#pragma once

#include "core/commands.h"
#include "shader/program.h"

namespace weft::pipeline {

/// The first is that of the declaration's first register. They end where the declaration, the layout's range
/// or the bound table does, whichever is soonest. None is read: a heap may hold stale ones that no shader
/// chooses.
core::DescriptorTable descriptorArray(const core::BoundTables& bound, core::BindingLocation location,
                                      core::DescriptorKind kind, const shader::Binding& binding);

}  // namespace weft::pipeline
