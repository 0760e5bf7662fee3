// The classes, instances and function tables of a shader whose interfaces the application fills (§7.19).
#include "shader/linkage.h"

#include <algorithm>
#include <numeric>

#include "hlsl/bindings.h"

namespace weft::hlsl {
namespace {

using shader::Linkage;

bool isUsedSlot(const Binding& binding) {
  return binding.kind == Binding::Kind::Interface && !binding.usedElements.empty();
}

bool implements(const Type* type, const Type* interface) {
  spend(8 + type->interfaces.size());
  return std::ranges::count(type->interfaces, interface) != 0;
}

}  // namespace

void Bindings::addClasses(const Module& module) {
  if (std::ranges::count(bindings_, Binding::Kind::Interface, &Binding::kind) == 0) return;
  for (const Type& type : module.types) {
    if (type.interfaces.empty()) continue;
    LinkedClass& linked = classes_.emplace_back(LinkedClass{&type, static_cast<uint32_t>(bindings_.size())});
    spend(6 * sizeof(Binding));
    bindings_.emplace_back().ofInstance = true;
    std::vector<RegisterBinding> none;
    addObjectsIn({}, &type, std::string(type.name), none, linked.objects);
    std::map<Binding::Kind, uint32_t> next;
    for (const uint32_t id : linked.objects) {
      Binding& member = bindings_[id];
      member.ofInstance = true;
      member.reg = next[member.kind];
      next[member.kind] += member.count;
    }
  }
}

std::vector<const LinkedClass*> Bindings::implementers(const Type* interface) const {
  std::vector<const LinkedClass*> found;
  for (const LinkedClass& linked : classes_) {
    if (implements(linked.type, interface)) found.push_back(&linked);
  }
  return found;
}

bool Bindings::isLinked(const Type* type) const {
  if (type->interfaces.empty()) return false;
  spend(4 * bindings_.size());
  return std::ranges::any_of(bindings_, [&](const Binding& binding) {
    return isUsedSlot(binding) && implements(type, binding.object);
  });
}

/// The application may bind any instance, so all of each is used.
void Bindings::assignSlots() {
  uint32_t next = 0;
  for (Binding& binding : bindings_) {
    if (!isUsedSlot(binding)) continue;
    binding.id = binding.reg = next;
    next += binding.count;
    if (next > shader::kMaxInterfaceSlots) {
      error(binding.location, Code::LimitExceeded,
            "'{}' needs more than the {} interface slots that there are", binding.name,
            shader::kMaxInterfaceSlots);
    }
  }
  for (const Variable* variable : uniforms_) {
    if (!isLinked(innermost(variable->type))) continue;
    if (variable->type->holdsNumbers) {
      const Address address = addresses_.at(variable);
      useWord(address.binding, address.offset + layOut(variable->type, Packing::Registers).size - 1, false);
    }
    for (const uint32_t id : objectsIn_[variable]) {
      spend(bindings_[id].count * kEntrySteps);
      for (uint32_t element = 0; element < bindings_[id].count; ++element) useElement(id, element);
    }
  }
}

void Bindings::listInstance(const Variable& variable, uint16_t type, Linkage& linkage) const {
  Linkage::Instance instance{std::string(variable.name), type};
  for (const Type* array = variable.type; array->isArray(); array = array->element)
    instance.count *= array->count;
  if (variable.type->holdsNumbers) {
    const Address address = addresses_.at(&variable);
    if (bindings_[address.binding].kind != Binding::Kind::ConstantBuffer)
      error(variable.location, Code::BadBinding, "the class instance '{}' cannot be in a tbuffer",
            variable.name);
    instance.constantBuffer = bindings_[address.binding].reg;
    instance.vectorOffset = address.offset / kRegisterWords;
  }
  std::map<Binding::Kind, uint32_t> next;
  for (const uint32_t id : objectsIn_.at(&variable)) {
    const Binding& member = bindings_[id];
    const auto [expected, isFirst] = next.try_emplace(member.kind, member.reg);
    if (isFirst)
      (member.kind == Binding::Kind::Sampler ? instance.firstSampler : instance.firstTexture) = member.reg;
    if (expected->second != member.reg) {
      error(variable.location, Code::BadBinding,
            "the objects in the class instance '{}' need registers in a row; give it some", variable.name);
    }
    expected->second += member.count;
  }
  linkage.instances.push_back(std::move(instance));
}

std::shared_ptr<const Linkage> Bindings::link(const std::vector<CallSite>& sites) const {
  if (sites.empty()) return nullptr;
  auto linkage = std::make_shared<Linkage>();
  std::map<const Type*, uint16_t> numbers;
  for (const LinkedClass& linked : classes_) {
    if (!isLinked(linked.type)) continue;
    numbers[linked.type] = linkage->classes.size();
    Linkage::Class& type = linkage->classes.emplace_back(Linkage::Class{std::string(linked.type->name)});
    type.vectorStride = strideOf(linked.type, Packing::Registers) / kRegisterWords;
    for (const uint32_t id : linked.objects)
      (bindings_[id].kind == Binding::Kind::Sampler ? type.samplerCount : type.textureCount) +=
          bindings_[id].count;
  }
  for (const Variable* variable : uniforms_) {
    const auto number = numbers.find(innermost(variable->type));
    if (number != numbers.end()) listInstance(*variable, number->second, *linkage);
  }
  linkage->functionBodies.resize(sites.size() * 2);
  std::iota(linkage->functionBodies.begin(), linkage->functionBodies.end(), 0);
  for (uint32_t id = 0; id < bindings_.size(); ++id) {
    const Binding& binding = bindings_[id];
    if (!isUsedSlot(binding)) continue;
    Linkage::Slots& slots = linkage->slots.emplace_back(Linkage::Slots{binding.count});
    for (const LinkedClass* linked : implementers(binding.object)) {
      spend(kEntrySteps + 20 * sites.size());
      Linkage::FunctionTable table{static_cast<uint32_t>(linkage->functionTables.size())};
      for (const CallSite& site : sites) {
        if (site.binding == id) table.bodies.push_back(site.bodies[slots.types.size() < site.split ? 0 : 1]);
      }
      slots.types.push_back(numbers.at(linked->type));
      slots.tables.push_back(table.id);
      linkage->functionTables.push_back(std::move(table));
    }
    const auto calls = static_cast<uint32_t>(std::ranges::count(sites, id, &CallSite::binding));
    linkage->interfaces.push_back(
        {binding.reg, binding.count, calls, binding.dynamicallyIndexed, slots.tables});
  }
  return linkage;
}

}  // namespace weft::hlsl
