// Works out which texture, sampler or constant buffer an expression names. In model 5.1 that may be an
// element of an array that is chosen at run time.
#include "hlsl/lowerer.h"

namespace weft::hlsl {
namespace {

// The elements of an unbounded array that a constant may name; larger ones are negative ints.
constexpr uint32_t kUnboundedElements = 1U << 31;

}  // namespace

ValueId Lowerer::object(const Expr& expr) {
  const ValueId value = evaluate(expr)[0];
  const ObjectInfo& info = *expr.type->object;
  if (info.axes != 0 && info.dimension < shader::ResourceDimension::RawBuffer &&
      expr.type->element->doubles != 0)
    notImplemented(expr.location, "textures and typed buffers of doubles");
  const bool isObject = graph_[value].kind == Value::Kind::Object;
  if (isObject && (graph_[value].index == kZero || unit_->target.hasRanges() || bindingOf(value).ofInstance))
    return value;
  unrollForConstant();
  error(expr.location, Code::ObjectNotLiteral, "which {} this is must be known while compiling: {}",
        info.name,
        isObject ? "use a literal index, a loop that can be unrolled, or shader model 5.1"
                 : "only an index into a global array, in shader model 5.1, can choose one at run time");
}

/// Whether `index` may come from a call of NonUniformResourceIndex.
bool Lowerer::isNonUniform(ValueId index) {
  std::set<ValueId> seen;
  for (Values pending{index}; !nonUniform_.empty() && !pending.empty();) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    spend(2 * kEntrySteps);
    const Instr* def = graph_[id].def;
    if (nonUniform_.contains(id) || graph_[id].kind == Value::Kind::Phi ||
        (def && def->kind == Instr::Kind::LoadArray)) {
      return true;
    }
    if (!def) continue;
    for (const Source& source : def->sources)
      pending.insert(pending.end(), source.values.begin(), source.values.end());
  }
  return false;
}

Lowerer::Place Lowerer::objectElementPlace(Place array, const Expr& expr, ValueId index) {
  const uint32_t count = expr.operands[0]->type->count;
  const uint32_t size = expr.type->size;
  if (const std::optional<uint32_t> known = builder_.bitsOf(index)) {
    index = builder_.constant(checkedIndex(expr, *known, count == 0 ? kUnboundedElements / size : count));
  } else if (count == 1) {
    index = kZero;
  }
  const ValueId distance = builder_.scalar(Opcode::IMul, index, builder_.constant(size), 1);
  array.values[0] = builder_.advance(array.values[0], distance, isNonUniform(index));
  return array;
}

Values Lowerer::loadObjects(const Place& place, const Type* type) {
  Values objects;
  for (uint32_t i = 0; i < type->size; ++i)
    objects.push_back(builder_.advance(place.values[0], builder_.constant(i)));
  return objects;
}

/// An array of objects that was copied, as an argument is, can be indexed where it came from.
std::optional<Values> Lowerer::chooseObjects(ValueId choice, const std::vector<Values>& candidates) {
  const uint32_t stride = graph_[candidates[1][0]].part - graph_[candidates[0][0]].part;
  for (uint32_t row = 0; row < candidates.size(); ++row) {
    for (size_t i = 0; i < candidates[0].size(); ++i) {
      if (graph_[candidates[0][i]].kind != Value::Kind::Object ||
          candidates[row][i] != builder_.advance(candidates[0][i], builder_.constant(row * stride))) {
        return std::nullopt;
      }
    }
  }
  const ValueId distance = builder_.scalar(Opcode::IMul, choice, builder_.constant(stride), 1);
  Values objects = candidates[0];
  for (ValueId& each : objects) each = builder_.advance(each, distance, isNonUniform(choice));
  return objects;
}

Lowerer::Place Lowerer::constantBufferPlace(const Expr& buffer) {
  const ValueId chosen = object(buffer);
  Place place = bufferPlace(buffer.type->element, {graph_[chosen].id, 0});
  if (unit_->bindings[place.id].count != 1) place.values = {chosen};
  return place;
}

}  // namespace weft::hlsl
