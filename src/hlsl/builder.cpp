// Value numbering and algebraic identities, lane by lane.
#include "hlsl/builder.h"

#include <algorithm>
#include <bit>
#include <span>

#include "hlsl/fold.h"
#include "shader/limits.h"

namespace weft::hlsl {
namespace {

constexpr uint32_t kOneBits = std::bit_cast<uint32_t>(1.0F);
constexpr uint32_t kNegativeZeroBits = std::bit_cast<uint32_t>(-0.0F);
constexpr size_t kMaxSources = 5;
constexpr uint64_t kInstructionSteps = 2 * sizeof(Instr) + 4 * kAllocationSteps;

/// The opcode, with what modifies it and its sources.
uint32_t operationOf(const Instr& instr) {
  uint32_t word = static_cast<uint32_t>(instr.opcode) * 4 + instr.destination * 2 + instr.saturate;
  for (size_t i = 0; i < kMaxSources; ++i) {
    word *= 8;
    if (i < instr.sources.size())
      word += instr.sources[i].nonUniform * 4 + instr.sources[i].negate * 2 + instr.sources[i].absolute;
  }
  return word;
}

/// Everything that decides the results of a Fetch or a load.
std::vector<uint32_t> describeRead(const Instr& instr, uint32_t count) {
  std::vector<uint32_t> key{operationOf(instr), static_cast<uint32_t>(instr.kind),     instr.id, instr.offset,
                            instr.channel,      static_cast<uint32_t>(instr.infoType), count};
  key.insert(key.end(), instr.texelOffset.begin(), instr.texelOffset.end());
  for (const Source& source : instr.sources)
    key.insert(key.end(), source.values.begin(), source.values.end());
  return key;
}

}  // namespace

void checkInstructionCount(size_t count, const Location& location) {
  if (count > shader::kMaxInstructions)
    error(location, Code::LimitExceeded, "the shader needs more than {} instructions",
          shader::kMaxInstructions);
}

Block* Builder::newBlock() {
  spend(2 * sizeof(Block));
  return &graph_.blocks.emplace_back(Block{{}, block_, block_->depth + 1});
}

void Builder::rewind(const Mark& mark) {
  block_ = mark.block;
  block_->breaks = false;
  // What lies in a block that nothing leads to is never available again.
  Block* nowhere = newBlock();
  for (Instr* instr : std::span(block_->instrs).subspan(mark.length)) instr->block = nowhere;
  block_->instrs.resize(mark.length);
  takenBack_ = graph_.instrs.size() - mark.instructionCount;
}

ValueId Builder::intern(const Value& value) {
  spend(kAllocationSteps);
  ValueId& id =
      leaves_[{static_cast<uint32_t>(value.kind), value.id, value.part, value.index, value.nonUniform}];
  if (id == kZero) id = graph_.add(value);
  return id;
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
  spend(kInstructionSteps + 8 * instr.width());
  checkInstructionCount(instructionCount() + 1, location_);
  instr.block = block_;
  instr.number = graph_.instrs.size();
  instr.location = location_;
  return *block_->instrs.emplace_back(&graph_.instrs.emplace_back(std::move(instr)));
}

bool Builder::available(const Instr* instr) const {
  const Block* block = block_;
  if (block->depth > instr->block->depth) spend(2 * (block->depth - instr->block->depth));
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
  spend(5 * kAllocationSteps + count * kAllocationSteps);
  const uint32_t operation = operationOf(wide);
  Values results;
  results.reserve(count);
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
    spend(kEntrySteps);
    ValueId& value = lanes_[{operation, operands[0], operands[1], operands[2], operands[3]}];
    if (value == kZero || !available(graph_[value].def)) {
      if (!open || open->results.size() == kLanes) {
        open = &append({.opcode = wide.opcode, .destination = wide.destination, .saturate = wide.saturate});
        open->results.reserve(kLanes);
        open->sources.reserve(wide.sources.size());
        for (const Source& source : wide.sources)
          open->sources.emplace_back(Source{{}, source.negate, source.absolute}).values.reserve(kLanes);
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
  wide.sources.reserve(operands.size());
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
  spend(6 * kEntrySteps);
  ValueId& first = reads_[describeRead(instr, count)];
  if (first == kZero || !available(graph_[first].def)) first = appendWithResults(std::move(instr), count)[0];
  return graph_[first].def->results;
}

}  // namespace weft::hlsl
