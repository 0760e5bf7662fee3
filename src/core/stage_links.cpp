// Pairing the signatures of neighbouring stages.
#include "core/stage_links.h"

#include <algorithm>

#include "shader/program.h"

namespace weft::core {

const shader::SignatureElement* StageLink::sourceOf(const shader::SignatureElement& input) const {
  const auto found = std::ranges::find_if(outputs, [&](const shader::SignatureElement& output) {
    return output.stream == stream && output.semanticIndex == input.semanticIndex &&
           shader::sameSemanticName(output.semanticName, input.semanticName);
  });
  return found != outputs.end() ? &*found : nullptr;
}

std::vector<StageLink> stageLinks(const GraphicsPipelineDesc& desc) {
  std::vector<StageLink> links;
  const Shader* writer = desc.vertexShader.get();
  for (const Shader* reader :
       {desc.hullShader.get(), desc.domainShader.get(), desc.geometryShader.get(), desc.pixelShader.get()}) {
    if (reader == nullptr) continue;
    const shader::Program& from = writer->program();
    const shader::Program& to = reader->program();
    const std::optional<uint32_t> stream =
        to.stage == shader::Stage::Pixel ? desc.streamOutput.rasterizedStream : 0;
    if (stream) links.push_back({*writer, from.outputSignature, *reader, to.inputSignature, *stream});
    if (to.stage == shader::Stage::Domain)
      links.push_back({*writer, from.patchConstantSignature, *reader, to.patchConstantSignature, 0});
    writer = reader;
  }
  return links;
}

}  // namespace weft::core
