// Value numbering and algebraic identities, lane by lane.
#include "hlsl/builder.h"

#include <algorithm>
#include <bit>

#include "hlsl/fold.h"

namespace weft::hlsl {
namespace {

constexpr uint32_t kOneBits = std::bit_cast<uint32_t>(1.0F);
constexpr uint32_t kNegativeZeroBits = std::bit_cast<uint32_t>(-0.0F);
constexpr size_t kMaxInstructions = size_t{1} << 18;

/// Everything that decides an instruction's results, but for its sources' values.
std::vector<uint32_t> describe(const Instr& instr) {
  std::vector<uint32_t> key{static_cast<uint32_t>(instr.kind), static_cast<uint32_t>(instr.opcode),
                            instr.destination, instr.saturate};
  for (const Source& source : instr.sources)
    key.push_back(source.nonUniform * 4 + source.negate * 2 + source.absolute);
  if (instr.kind == Instr::Kind::Lanewise) return key;
  key.insert(key.end(), {instr.id, instr.offset, instr.channel, static_cast<uint32_t>(instr.infoType)});
  key.insert(key.end(), instr.texelOffset.begin(), instr.texelOffset.end());
  return key;
}

}  // namespace

Block* Builder::newBlock() { return &graph_.blocks.emplace_back(Block{{}, block_, block_->depth + 1}); }

ValueId Builder::intern(const Value& value) {
  const auto [found, added] = leaves_.try_emplace(
      {static_cast<uint32_t>(value.kind), value.id, value.part, value.index, value.nonUniform});
  if (added) found->second = graph_.add(value);
  return found->second;
}

ValueId Builder::leaf(Value::Kind kind, uint32_t id, uint32_t part) { return intern({kind, id, part}); }

ValueId Builder::advance(ValueId object, ValueId distance, bool nonUniform) {
  Value value = graph_[object];
  if (const std::optional<uint32_t> known = bitsOf(distance)) {
    value.part += *known;
  } else {
    value.index = scalar(Opcode::IAdd, value.index, distance);
    value.nonUniform |= nonUniform;
  }
  return intern(value);
}

ValueId Builder::real(float value) { return constant(std::bit_cast<uint32_t>(value)); }

ValueId Builder::makeDouble(ValueId low, ValueId high) {
  return low == kZero && high == kZero ? kZero : leaf(Value::Kind::Double, low, high);
}

ValueId Builder::doubleConstant(double value) {
  const auto words = std::bit_cast<std::array<uint32_t, 2>>(value);
  const ValueId low = constant(words[0]);
  return makeDouble(low, constant(words[1]));
}

Values Builder::halves(ValueId value) const { return {graph_[value].id, graph_[value].part}; }

std::optional<uint32_t> Builder::bitsOf(ValueId value) const {
  return graph_[value].kind == Value::Kind::Constant ? std::optional(graph_[value].id) : std::nullopt;
}

bool Builder::allConstant(const Values& values) const {
  return std::all_of(values.begin(), values.end(), [&](ValueId value) { return bitsOf(value).has_value(); });
}

bool Builder::together(const Values& values) const {
  const Value& first = graph_[values[0]];
  return std::all_of(values.begin(), values.end(), [&](ValueId id) {
    const Value& value = graph_[id];
    if (value.kind != first.kind || value.def != first.def) return false;
    return value.kind == Value::Kind::Constant || value.isTemporary() ||
           (value.id == first.id && value.part / kLanes == first.part / kLanes);
  });
}

Instr& Builder::append(Instr instr) {
  if (graph_.instrs.size() >= kMaxInstructions) {
    error(location_, Code::LimitExceeded, "the shader needs more than {} instructions", kMaxInstructions);
  }
  instr.block = block_;
  instr.location = location_;
  return *block_->instrs.emplace_back(&graph_.instrs.emplace_back(std::move(instr)));
}

bool Builder::available(const Instr* instr) const {
  const Block* block = block_;
  while (block->depth > instr->block->depth) block = block->parent;
  return block == instr->block;
}

std::optional<ValueId> Builder::simplifySelect(ValueId test, ValueId yes, ValueId no) const {
  if (const auto bits = bitsOf(test)) return *bits != 0 ? yes : no;
  if (yes == no) return yes;
  // Every test is a bool, and a true bool has all its bits set.
  if (bitsOf(yes) == kTrueBits && bitsOf(no) == 0U) return test;
  return std::nullopt;
}

std::optional<ValueId> Builder::simplify(const Instr& instr, const std::array<ValueId, kLanes>& operands) {
  std::array<uint32_t, kLanes> bits{};
  size_t known = 0;
  for (; known < instr.sources.size() && bitsOf(operands[known]); ++known)
    bits[known] = graph_[operands[known]].id;
  if (known == instr.sources.size()) {
    if (const std::optional<uint32_t> folded = fold(instr, bits)) return constant(*folded);
  }
  const auto identity = [&](uint32_t neutral, bool commutes = true) -> std::optional<ValueId> {
    if (bitsOf(operands[1]) == neutral) return operands[0];
    if (commutes && bitsOf(operands[0]) == neutral) return operands[1];
    return std::nullopt;
  };
  const auto absorbs = [&](uint32_t value) { return identity(value).has_value(); };
  switch (instr.opcode) {
    case Opcode::MovC: return simplifySelect(operands[0], operands[1], operands[2]);
    case Opcode::Add: return absorbs(0) ? identity(0) : identity(kNegativeZeroBits);
    case Opcode::Mul: return identity(kOneBits);

    case Opcode::IAdd:
    case Opcode::Xor: return identity(0);
    case Opcode::IMul: return absorbs(0) ? kZero : identity(1);
    case Opcode::And: return absorbs(0) ? kZero : identity(kTrueBits);
    case Opcode::Or: return absorbs(kTrueBits) ? constant(kTrueBits) : identity(0);
    case Opcode::IShl:
    case Opcode::IShr:
    case Opcode::UShr: return identity(0, false);
    default: return std::nullopt;
  }
}

Values Builder::apply(const Instr& wide) {
  size_t count = 0;
  for (const Source& source : wide.sources) count = std::max(count, source.values.size());
  const Key description = describe(wide);
  Values results;
  Instr* open = nullptr;
  for (size_t lane = 0; lane < count; ++lane) {
    std::array<ValueId, kLanes> operands{};
    for (size_t i = 0; i < wide.sources.size(); ++i) {
      const Values& values = wide.sources[i].values;
      operands[i] = values[values.size() == 1 ? 0 : lane];
    }
    if (const std::optional<ValueId> simple = simplify(wide, operands)) {
      results.push_back(*simple);
      continue;
    }
    Key key = description;
    key.insert(key.end(), operands.begin(), operands.end());
    ValueId& value = computed_[std::move(key)];
    if (value == kZero || !available(graph_[value].def)) {
      if (!open || open->results.size() == kLanes) {
        open = &append({.opcode = wide.opcode, .destination = wide.destination, .saturate = wide.saturate});
        for (const Source& source : wide.sources)
          open->sources.push_back({{}, source.negate, source.absolute});
      }
      for (size_t i = 0; i < wide.sources.size(); ++i) open->sources[i].values.push_back(operands[i]);
      value = open->results.emplace_back(graph_.add({.kind = Value::Kind::Result, .def = open}));
    }
    results.push_back(value);
  }
  return results;
}

Values Builder::lanewise(Opcode opcode, std::initializer_list<Values> operands, uint8_t destination) {
  Instr wide{.opcode = opcode, .destination = destination};
  for (const Values& values : operands) wide.sources.push_back({values});
  return apply(wide);
}

ValueId Builder::scalar(Opcode opcode, ValueId a, ValueId b, uint8_t destination) {
  return lanewise(opcode, {Values{a}, Values{b}}, destination)[0];
}

Values Builder::select(const Values& test, const Values& yes, const Values& no) {
  const auto isDouble = [&](ValueId value) { return graph_[value].kind == Value::Kind::Double; };
  if (std::ranges::none_of(yes, isDouble) && std::ranges::none_of(no, isDouble))
    return yes.empty() ? yes : lanewise(Opcode::MovC, {test, yes, no});
  Values chosen;
  for (size_t i = 0; i < yes.size(); ++i) {
    const Values lane{test[test.size() == 1 ? 0 : i]};
    const bool wide = isDouble(yes[i]) || isDouble(no[i]);
    const Values words = wide ? select(lane, halves(yes[i]), halves(no[i])) : select(lane, {yes[i]}, {no[i]});
    chosen.push_back(wide ? makeDouble(words[0], words[1]) : words[0]);
  }
  return chosen;
}

Values Builder::modified(Source source, bool saturate) {
  return apply({.sources = {std::move(source)}, .saturate = saturate});
}

ValueId Builder::dot(const Values& a, const Values& b) {
  if (a.size() == 1 || (allConstant(a) && allConstant(b))) {
    ValueId sum = kZero;
    for (const ValueId product : lanewise(Opcode::Mul, {a, b})) sum = scalar(Opcode::Add, sum, product);
    return sum;
  }
  const Opcode opcode = a.size() == 2 ? Opcode::Dp2 : a.size() == 3 ? Opcode::Dp3 : Opcode::Dp4;
  return read({.kind = Instr::Kind::Fetch, .opcode = opcode, .sources = {{a}, {b}}}, 1)[0];
}

void Builder::listObjectIndices(Instr& instr) {
  for (Source& source : instr.sources) {
    const Value object = graph_[source.values[0]];
    if (object.index == kZero) continue;
    source = {.values = {leaf(object.kind, object.id, object.part), object.index},
              .nonUniform = object.nonUniform};
  }
}

Values Builder::appendWithResults(Instr instr, uint32_t count) {
  Instr& added = append(std::move(instr));
  for (uint32_t part = 0; part < count; ++part) {
    added.results.push_back(graph_.add({.kind = Value::Kind::Result, .part = part, .def = &added}));
  }
  return added.results;
}

Values Builder::perform(Instr instr, uint32_t count) {
  listObjectIndices(instr);
  return appendWithResults(std::move(instr), count);
}

Values Builder::read(Instr instr, uint32_t count) {
  listObjectIndices(instr);
  if (instr.isVolatile || instr.kind == Instr::Kind::LoadArray)
    return appendWithResults(std::move(instr), count);
  Key key = describe(instr);
  for (const Source& source : instr.sources)
    key.insert(key.end(), source.values.begin(), source.values.end());
  key.push_back(count);
  ValueId& first = computed_[std::move(key)];
  if (first == kZero || !available(graph_[first].def)) first = appendWithResults(std::move(instr), count)[0];
  return graph_[first].def->results;
}

}  // namespace weft::hlsl
