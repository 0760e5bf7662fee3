// Lowers the methods of textures and buffers.
#include <algorithm>

#include "hlsl/arithmetic.h"
#include "hlsl/lowerer.h"

namespace weft::hlsl {
namespace {

using Dimension = shader::ResourceDimension;

constexpr int32_t kMinOffset = -8;
constexpr int32_t kMaxOffset = 7;

struct SampleMethod {
  std::string_view name;
  Opcode opcode;
  size_t extras;  ///< Arguments between the coordinate and the offset.
};

constexpr SampleMethod kSampleMethods[] = {
    {"Sample", Opcode::Sample, 0},
    {"SampleLevel", Opcode::SampleL, 1},
    {"SampleBias", Opcode::SampleB, 1},
    {"SampleGrad", Opcode::SampleD, 2},
    {"SampleCmp", Opcode::SampleC, 1},
    {"SampleCmpLevelZero", Opcode::SampleCLz, 1},
    {"CalculateLevelOfDetail", Opcode::Lod, 0},
    {"CalculateLevelOfDetailUnclamped", Opcode::Lod, 0},
};

uint8_t channelOf(std::string_view gather) {
  return gather.ends_with("Green") ? 1 : gather.ends_with("Blue") ? 2 : gather.ends_with("Alpha") ? 3 : 0;
}

}  // namespace

Values Lowerer::rasterizerQuery(const Expr& expr, const std::vector<Values>& arguments) {
  const ValueId rasterizer = builder_.leaf(Value::Kind::Rasterizer, 0);
  if (!arguments.empty())
    return builder_.read(fetch(Opcode::SamplePos, {{rasterizer}, arguments[0]}), expr.type->size);
  Instr instr = fetch(Opcode::SampleInfo, {{rasterizer}});
  instr.infoType = shader::InfoType::Uint;
  return builder_.read(std::move(instr), expr.type->size);
}

bool Lowerer::setOffset(Instr& instr, const Values& offset) {
  const bool fits = std::all_of(offset.begin(), offset.end(), [&](ValueId value) {
    const auto texels = static_cast<int32_t>(builder_.bitsOf(value).value_or(kMaxOffset + 1));
    return texels >= kMinOffset && texels <= kMaxOffset;
  });
  for (size_t i = 0; fits && i < offset.size(); ++i)
    instr.texelOffset[i] = static_cast<int8_t>(graph_[offset[i]].id);
  return fits;
}

void Lowerer::requireOffset(Instr& instr, const Values& offset) {
  if (setOffset(instr, offset)) return;
  if (!builder_.allConstant(offset)) unrollForConstant();
  error(builder_.location(), Code::NotLiteral,
        "a texel offset must be known while compiling, and lie between {} and {}", kMinOffset, kMaxOffset);
}

Values Lowerer::sample(const Expr& expr, ValueId texture, const std::vector<Values>& arguments) {
  const SampleMethod& how = *std::find_if(std::begin(kSampleMethods), std::end(kSampleMethods),
                                          [&](const SampleMethod& each) { return each.name == expr.name; });
  const Type* type = expr.operands[0]->type;
  if (!isReal(type->element->base) && how.opcode != Opcode::Lod) {
    error(expr.location, Code::WrongProfile, "cannot sample from '{}': integer textures are read with Load",
          typeName(type));
  }
  Instr instr = fetch(how.opcode, {arguments[1], {texture}, arguments[0]});
  for (size_t i = 0; i < how.extras; ++i) instr.sources.push_back({arguments[2 + i]});
  if (arguments.size() > 2 + how.extras) requireOffset(instr, arguments.back());
  if (shader::info(how.opcode).has(shader::kPixelOnly)) ++derivatives_;
  Values texel = builder_.read(std::move(instr));
  if (expr.name.ends_with("Unclamped")) return {texel[1]};
  texel.resize(expr.type->size);
  return texel;
}

Values Lowerer::legacySample(const Expr& expr) {
  if (!unit_->target.legacy) {
    error(expr.location, Code::WrongProfile,
          "'{}' belongs to Direct3D 9, and needs D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY", expr.name);
  }
  const ValueId sampler = object(*expr.operands[0]);
  const Value named = graph_[sampler];
  if (bindingOf(sampler).ofInstance) notImplemented(expr.location, "Direct3D 9 samplers in class instances");
  const ValueId texture =
      builder_.advance(builder_.leaf(Value::Kind::Object, named.id + 1 + expr.bits, named.part), named.index,
                       named.nonUniform);
  Values position = evaluate(*expr.operands[1]);
  const ValueId last = position.back();
  position.resize(bindingOf(texture).object->object->axes);
  if (expr.name.ends_with("proj")) position = builder_.lanewise(Opcode::Div, {position, {last}});
  const Opcode opcode = expr.operands.size() > 2      ? Opcode::SampleD
                        : expr.name.ends_with("lod")  ? Opcode::SampleL
                        : expr.name.ends_with("bias") ? Opcode::SampleB
                                                      : Opcode::Sample;
  Instr instr = fetch(opcode, {position, {texture}, {sampler}});
  if (opcode == Opcode::SampleL || opcode == Opcode::SampleB) instr.sources.push_back({{last}});
  for (size_t i = 2; i < expr.operands.size(); ++i) instr.sources.push_back({evaluate(*expr.operands[i])});
  if (shader::info(opcode).has(shader::kPixelOnly)) ++derivatives_;
  builder_.setLocation(expr.location);
  return builder_.read(std::move(instr));
}

Values Lowerer::gather(const Expr& expr, ValueId texture, const std::vector<Values>& arguments) {
  const bool compares = expr.name.starts_with("GatherCmp");
  const size_t firstOffset = compares ? 3 : 2;
  const auto gatherAt = [&](const Values& offset) {
    Instr instr =
        fetch(compares ? Opcode::Gather4C : Opcode::Gather4, {arguments[1], {texture}, arguments[0]});
    if (compares) instr.sources.push_back({arguments[2]});
    instr.channel = channelOf(expr.name);
    if (unit_->target.model < Target::k50) {
      requireOffset(instr, offset);
    } else if (!setOffset(instr, offset)) {
      instr.opcode = compares ? Opcode::Gather4PoC : Opcode::Gather4Po;
      instr.sources.insert(instr.sources.begin() + 1, {offset});
    }
    return builder_.read(std::move(instr));
  };
  if (arguments.size() <= firstOffset + 1)
    return gatherAt(arguments.size() > firstOffset ? arguments.back() : Values());
  Values texels;
  for (size_t i = 0; i < kLanes; ++i) texels.push_back(gatherAt(arguments[firstOffset + i])[i]);
  return texels;
}

/// `level` is a mip level, or a sample index.
Values Lowerer::loadTexel(const Type* type, ValueId texture, Values position, ValueId level,
                          const Values& offset) {
  const bool multisampled = type->object->isMultisampled();
  if (!type->object->isBuffer()) {
    position.resize(kLanes - 1, position.back());
    position.push_back(multisampled ? kZero : level);
  }
  Instr instr = multisampled ? fetch(Opcode::LdMs, {position, {texture}, {level}})
                             : fetch(Opcode::Ld, {position, {texture}});
  requireOffset(instr, offset);
  Values texel = builder_.read(std::move(instr));
  texel.resize(type->element->size);
  return type->element->base == Base::Bool ? convertBase(builder_, texel, Base::Uint, Base::Bool) : texel;
}

void Lowerer::getDimensions(const Expr& expr, ValueId texture) {
  const Type* type = expr.operands[0]->type;
  const ObjectInfo& info = *type->object;
  const size_t sizes = info.sizeCount();
  const bool takesLevel = expr.operands.size() == sizes + 3;
  const ValueId level = takesLevel ? evaluate(*expr.operands[1])[0] : kZero;
  const Base base = isReal(expr.operands.back()->type->base) && !info.isBuffer() ? Base::Float : Base::Uint;
  const auto query = [&](Instr instr) {
    if (instr.opcode != Opcode::BufInfo && base == Base::Uint) instr.infoType = shader::InfoType::Uint;
    return builder_.read(std::move(instr));
  };
  Values values = query(info.isBuffer() ? fetch(Opcode::BufInfo, {{texture}})
                                        : fetch(Opcode::ResInfo, {{level}, {texture}}));
  values[sizes] = values.back();
  if (info.isMultisampled()) values[sizes] = query(fetch(Opcode::SampleInfo, {{texture}}))[0];
  if (info.dimension == Dimension::StructuredBuffer) {
    values[sizes] = builder_.constant(bindingOf(texture).stride * kWordBytes);
  }
  const size_t firstOutput = takesLevel ? 2 : 1;
  for (size_t i = firstOutput; i < expr.operands.size(); ++i) {
    assign(*expr.operands[i], {values[i - firstOutput]}, scalarType(base));
  }
}

Values Lowerer::method(const Expr& expr) {
  const Expr& receiver = *expr.operands[0];
  const ObjectInfo& info = *receiver.type->object;
  if (info.objectClass == ObjectClass::Stream) {
    streamMethod(expr);
    return {};
  }
  const ValueId texture = object(receiver);
  if (expr.name == "Length") {
    Instr instr =
        info.isBuffer() ? fetch(Opcode::BufInfo, {{texture}}) : fetch(Opcode::ResInfo, {{kZero}, {texture}});
    if (!info.isBuffer()) instr.infoType = shader::InfoType::Uint;
    return builder_.read(std::move(instr), expr.type->size);
  }
  if (expr.name == "GetDimensions") {
    getDimensions(expr, texture);
    return {};
  }
  if (info.dimension == Dimension::StructuredBuffer) return structuredMethod(expr, texture);
  if (info.dimension == Dimension::RawBuffer) return rawMethod(expr, texture);
  std::vector<Values> arguments;
  for (size_t i = 1; i < expr.operands.size(); ++i) {
    const Expr& argument = *expr.operands[i];
    arguments.push_back(argument.type->object ? Values{object(argument)} : evaluate(argument));
  }
  builder_.setLocation(expr.location);
  if (info.objectClass == ObjectClass::UnorderedView)
    return load(texelPlace(receiver.type, texture, arguments[0]), expr.type);
  if (expr.name == "GetSamplePosition")
    return builder_.read(fetch(Opcode::SamplePos, {{texture}, arguments[0]}), 2);
  if (expr.name.starts_with("Gather")) return gather(expr, texture, arguments);
  if (expr.name != "Load") return sample(expr, texture, arguments);
  const size_t offsetIndex = info.isMultisampled() ? 2 : 1;
  const ValueId level = arguments[offsetIndex - 1].back();
  arguments[0].resize(info.coordinates());
  return loadTexel(receiver.type, texture, arguments[0], level,
                   arguments.size() > offsetIndex ? arguments.back() : Values());
}

}  // namespace weft::hlsl
