// Listing adapters for `weft info`.
#include "api/dxgi/survey.h"

#include "api/com/guard.h"
#include "api/dxgi/choice.h"

namespace weft::dxgi {

int32_t surveyAdapters(Survey* survey) {
  constexpr const char* kGpuKinds[] = {"discrete", "integrated", "virtual", "software"};
  return com::guard("info", [&] {
    const std::optional<Listing> chosen = defaultAdapter("info", AdapterRole::Hardware);
    const auto add = [&](AdapterId id, const char* kind) -> SurveyedAdapter& {
      return survey->adapters.emplace_back(SurveyedAdapter{.name = nameOf(id),
                                                           .kind = kind,
                                                           .luid = Listing{id}.number(),
                                                           .isDefault = chosen && chosen->id == id});
    };
    const core::GpuList& list = listGpus();
    for (uint32_t i = 0; i < list.gpus.size(); ++i) {
      SurveyedAdapter& adapter =
          add({AdapterKind::Gpu, i}, kGpuKinds[static_cast<size_t>(list.gpus[i].kind)]);
      adapter.driver = list.gpus[i].driver;
      adapter.problem = list.gpus[i].problem;
    }
    if (list.gpus.empty()) survey->vulkanProblem = list.problem;
    add({AdapterKind::Cpu}, "cpu");
    add({AdapterKind::Reference}, "reference");
  });
}

}  // namespace weft::dxgi
