// The checks of a draw or dispatch that both APIs share. They only report; none stops the work.
#pragma once

#include <span>
#include <string_view>

#include "core/commands.h"
#include "debug/index_reader.h"
#include "debug/sink.h"
#include "shader/program.h"

namespace weft::debug {

/// The call that is checked.
struct Site {
  Sink& sink;
  std::string_view call;
  /// The keys of the objects' names, where those are not the core's objects.
  std::span<const void* const> vertexBuffers;
  const void* indexBuffer = nullptr;
  std::span<const void* const> shaders;  ///< By stage.

  /// "pixel shader 'Lit'".
  std::string name(const core::Shader& shader) const;
};

/// Each stage's inputs against the outputs of the stage before.
void checkLinkage(const Site& site, const core::GraphicsPipelineDesc& pipeline);

/// The viewport, the targets, and the vertex and index buffers. `arguments` is null for an indirect draw. It
/// reads neither memory nor descriptors.
void checkDraw(const Site& site, const core::DrawState& state, const core::DrawArguments* arguments);

/// Whether an indexed draw's values name vertices past the end. The draw has an index buffer.
void checkIndexValues(const Site& site, const core::DrawState& state, const core::DrawArguments& arguments,
                      IndexReader& reader);

/// Whether the main routine uses the register outside every branch. A program may well leave empty, or fill
/// with something else, a slot that only a branch reads.
bool isAlwaysUsed(const shader::Body& body, shader::RegisterType type, uint32_t id);

/// The descriptors against the shaders' declarations. Only Direct3D 11 objects to a null one.
void checkBindings(const Site& site, const core::BoundTables& bound);

/// checkDraw, checkIndexValues and checkBindings on each command, under the names of Direct3D 12's calls.
/// Call it on the queue's thread just before the list runs, as from Queue::call. It does not throw.
void checkList(Sink& sink, const core::CommandList& list, IndexReader& indices) noexcept;

}  // namespace weft::debug
