// Calls: overload resolution, and the signatures of intrinsics and of objects' methods.
#include <algorithm>

#include "hlsl/checker.h"

namespace weft::hlsl {
namespace {

using Kind = Expr::Kind;
using Dimension = shader::ResourceDimension;

/// The base type in which an intrinsic computes.
enum class Domain { Real, Double, Number, Integer, Uint, Bool, Any };

// Parameters: T the shape that all the Ts share; V the same, as a vector; o an output of that shape, and q
// one in uint; s a scalar; 2, 3 or 4 a vector of that size; i an int; j an int2; * a scalar of the first's
// type; & any variable; w, x, y or z an output of one to four floats. Results: T, s, 3, 4 and 2 as above; B,
// I, U, F or D the shared shape in bool, int, uint, float or double; b one bool; u one uint; t the transposed
// shape; v nothing.
struct IntrinsicSignature {
  std::string_view names;
  Domain domain;
  char result;
  std::string_view parameters;
};

constexpr IntrinsicSignature kIntrinsics[] = {
    {"acos asin atan ceil cos cosh degrees exp exp2 floor frac log log10 log2 radians rcp round rsqrt "
     "saturate sin sinh sqrt tan tanh trunc ddx ddy ddx_coarse ddy_coarse ddx_fine ddy_fine fwidth "
     "EvaluateAttributeCentroid",
     Domain::Real, 'T', "T"},
    {"atan2 fmod ldexp pow step", Domain::Real, 'T', "TT"},
    {"lerp smoothstep", Domain::Real, 'T', "TTT"},
    {"fma", Domain::Double, 'T', "TTT"},
    {"asdouble", Domain::Uint, 'D', "TT"},
    {"asuint", Domain::Double, 'v', "Tqq"},
    {"noise", Domain::Real, 's', "V"},
    {"abs", Domain::Number, 'T', "T"},
    {"min max", Domain::Number, 'T', "TT"},
    {"clamp mad", Domain::Number, 'T', "TTT"},
    {"sign", Domain::Number, 'I', "T"},
    {"all any", Domain::Bool, 'b', "T"},
    {"isnan isinf isfinite", Domain::Real, 'B', "T"},
    {"asfloat", Domain::Number, 'F', "T"},
    {"asint", Domain::Number, 'I', "T"},
    {"asuint", Domain::Number, 'U', "T"},
    {"f16tof32", Domain::Uint, 'F', "T"},
    {"f32tof16", Domain::Real, 'U', "T"},
    {"countbits reversebits firstbitlow", Domain::Uint, 'T', "T"},
    {"firstbithigh", Domain::Integer, 'T', "T"},
    {"dot", Domain::Number, 's', "VV"},
    {"length", Domain::Real, 's', "V"},
    {"distance", Domain::Real, 's', "VV"},
    {"normalize", Domain::Real, 'T', "V"},
    {"reflect", Domain::Real, 'T', "VV"},
    {"refract", Domain::Real, 'T', "VVs"},
    {"faceforward", Domain::Real, 'T', "VVV"},
    {"cross", Domain::Real, '3', "33"},
    {"dst", Domain::Real, '4', "44"},
    {"lit", Domain::Real, '4', "sss"},
    {"D3DCOLORtoUBYTE4", Domain::Real, 'I', "4"},
    {"msad4", Domain::Uint, '4', "s24"},
    {"determinant", Domain::Real, 's', "T"},
    {"transpose", Domain::Any, 't', "T"},
    {"sincos", Domain::Real, 'v', "Too"},
    {"modf frexp", Domain::Real, 'T', "To"},
    {"clip", Domain::Real, 'v', "T"},
    {"NonUniformResourceIndex", Domain::Integer, 'T', "T"},
    {"EvaluateAttributeAtSample", Domain::Real, 'T', "Ti"},
    {"EvaluateAttributeSnapped", Domain::Real, 'T', "Tj"},
    {"GetRenderTargetSampleCount", Domain::Uint, 'u', ""},
    {"GetRenderTargetSamplePosition", Domain::Real, '2', "i"},
    {"AllMemoryBarrier AllMemoryBarrierWithGroupSync DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync "
     "GroupMemoryBarrier GroupMemoryBarrierWithGroupSync abort",
     Domain::Any, 'v', ""},
    {"InterlockedAdd InterlockedAnd InterlockedOr InterlockedXor InterlockedMin InterlockedMax", Domain::Any,
     'v', "&*"},
    {"InterlockedAdd InterlockedAnd InterlockedOr InterlockedXor InterlockedMin InterlockedMax "
     "InterlockedExchange",
     Domain::Any, 'v', "&*&"},
    {"InterlockedCompareStore", Domain::Any, 'v', "&**"},
    {"InterlockedCompareExchange", Domain::Any, 'v', "&**&"},
    {"ProcessIsolineTessFactors", Domain::Real, 'v', "ssww"},
    {"ProcessTriTessFactorsAvg ProcessTriTessFactorsMax ProcessTriTessFactorsMin", Domain::Real, 'v',
     "3syww"},
    {"ProcessQuadTessFactorsAvg ProcessQuadTessFactorsMax ProcessQuadTessFactorsMin", Domain::Real, 'v',
     "4szxx"},
    {"Process2DQuadTessFactorsAvg Process2DQuadTessFactorsMax Process2DQuadTessFactorsMin", Domain::Real, 'v',
     "42zxx"},
};

// The others work on a double as a float.
constexpr std::string_view kDoubleIntrinsics = "abs clamp dot lerp mad max min rcp saturate sign transpose";

enum Receiver : uint32_t {
  kFiltered = 1 << 0,  ///< Textures that can be sampled.
  kGathered = 1 << 1,
  kCompared = 1 << 2,
  kMipLoaded = 1 << 3,
  kMultisampled = 1 << 4,
  kFlatLoaded = 1 << 5,  ///< Typed and structured buffers, and unordered views.
  kRaw = 1 << 6,
  kRawWritten = 1 << 7,
  kCounted = 1 << 8,
  kStream = 1 << 9,
  kAppended = 1 << 10,
  kConsumed = 1 << 11,
};

// Parameters: S a sampler; C a comparison sampler; c float coordinates with the slice; g float coordinates
// without; p int coordinates with the slice; l those and a mip level; o an offset; f a float; i an int;
// 1 to 4 that many uints; n an int or a uint; e an element; & any variable.
// Results: e an element; 1 to 4 that many uints; G four of the element's base type; f, h and F one, two and
// four floats; v nothing.
struct MethodSignature {
  std::string_view names;
  uint32_t receivers;
  char result;
  std::string_view parameters;
};

constexpr std::string_view kChannelGathers = "GatherRed GatherGreen GatherBlue GatherAlpha";
constexpr std::string_view kChannelCompares = "GatherCmpRed GatherCmpGreen GatherCmpBlue GatherCmpAlpha";

// A last parameter `o` may be left out.
constexpr MethodSignature kMethods[] = {
    {"Sample", kFiltered, 'e', "Sco"},
    {"SampleLevel SampleBias", kFiltered, 'e', "Scfo"},
    {"SampleGrad", kFiltered, 'e', "Scggo"},
    {"SampleCmp SampleCmpLevelZero", kCompared, 'f', "Ccfo"},
    {"CalculateLevelOfDetail CalculateLevelOfDetailUnclamped", kFiltered, 'f', "Sg"},
    {"Gather", kGathered, 'G', "Sco"},
    {kChannelGathers, kGathered, 'G', "Sco"},
    {kChannelGathers, kGathered, 'G', "Scoooo"},
    {"GatherCmp", kGathered, 'F', "Ccfo"},
    {kChannelCompares, kGathered, 'F', "Ccfo"},
    {kChannelCompares, kGathered, 'F', "Ccfoooo"},
    {"Load", kMipLoaded, 'e', "lo"},
    {"Load", kMultisampled, 'e', "pio"},
    {"Load", kFlatLoaded, 'e', "p"},
    {"GetSamplePosition", kMultisampled, 'h', "i"},
    {"Load", kRaw, '1', "1"},
    {"Load2", kRaw, '2', "1"},
    {"Load3", kRaw, '3', "1"},
    {"Load4", kRaw, '4', "1"},
    {"Store", kRawWritten, 'v', "11"},
    {"Store2", kRawWritten, 'v', "12"},
    {"Store3", kRawWritten, 'v', "13"},
    {"Store4", kRawWritten, 'v', "14"},
    {"InterlockedAdd InterlockedAnd InterlockedOr InterlockedXor InterlockedMin InterlockedMax", kRawWritten,
     'v', "1n"},
    {"InterlockedAdd InterlockedAnd InterlockedOr InterlockedXor InterlockedMin InterlockedMax "
     "InterlockedExchange",
     kRawWritten, 'v', "1n&"},
    {"InterlockedCompareStore", kRawWritten, 'v', "111"},
    {"InterlockedCompareExchange", kRawWritten, 'v', "111&"},
    {"IncrementCounter DecrementCounter", kCounted, '1', ""},
    {"Consume", kConsumed, 'e', ""},
    {"Append", kAppended | kStream, 'v', "e"},
    {"RestartStrip", kStream, 'v', ""},
};

bool listed(std::string_view names, std::string_view name) {
  spend(10 + names.size() / 4);
  for (size_t at = names.find(name); at != std::string_view::npos; at = names.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' ')) return true;
  }
  return false;
}

uint32_t receiversOf(const ObjectInfo& object) {
  const bool written = object.objectClass == ObjectClass::UnorderedView;
  if (object.objectClass == ObjectClass::Stream) return kStream;
  if (object.dimension == Dimension::Unknown) return 0;
  if (object.access == ObjectInfo::Access::Append) return kAppended;
  if (object.access == ObjectInfo::Access::Consume) return kConsumed;
  if (object.dimension == Dimension::RawBuffer) return written ? kRaw | kRawWritten : kRaw;
  if (written && object.dimension == Dimension::StructuredBuffer) return kFlatLoaded | kCounted;
  if (written || object.isBuffer()) return kFlatLoaded;
  if (object.isMultisampled()) return kMultisampled;
  if (object.isCube()) return kFiltered | kGathered | kCompared;
  return kFiltered | kMipLoaded | (object.axes == 2 ? kGathered : 0U) | (object.axes < 3 ? kCompared : 0U);
}

const Type* methodType(char letter, const Type* receiver) {
  const ObjectInfo& object = *receiver->object;
  switch (letter) {
    case 'c': return scalarOrVector(Base::Float, object.coordinates());
    case 'g': return scalarOrVector(Base::Float, object.axes);
    case 'p': return scalarOrVector(Base::Int, object.coordinates());
    case 'l': return scalarOrVector(Base::Int, object.coordinates() + 1);
    case 'o': return scalarOrVector(Base::Int, object.axes);
    case 'f': return scalarType(Base::Float);
    case 'h': return vectorType(Base::Float, 2);
    case 'F': return vectorType(Base::Float, 4);
    case 'G': return vectorType(receiver->element->base, 4);
    case 'i': return scalarType(Base::Int);
    case 'e': return receiver->element;
    case 'v': return voidType();
    default: return scalarOrVector(Base::Uint, letter - '0');
  }
}

/// The parameters of the overload of a built-in method that takes `count` arguments.
std::optional<MethodSignature> findMethod(const ObjectInfo& object, std::string_view name, size_t count) {
  if (name == "GetDimensions" && object.dimension != Dimension::Unknown) {
    const bool hasMips = (receiversOf(object) & kFiltered) != 0;
    const bool hasExtra = object.isMultisampled() || object.dimension == Dimension::StructuredBuffer;
    const size_t sizes = object.sizeCount() + (hasExtra ? 1 : 0);
    if (count == sizes) return MethodSignature{name, 0, 'v', "&&&&"};
    if (hasMips && count == sizes + 2) return MethodSignature{name, 0, 'v', "1&&&&"};
  }
  for (const MethodSignature& method : kMethods) {
    if ((method.receivers & receiversOf(object)) == 0 || !listed(method.names, name)) continue;
    const size_t offsets = std::count(method.parameters.begin(), method.parameters.end(), 'o');
    if (offsets == 1 && count == method.parameters.size() - 1) return method;
    if (count == method.parameters.size() && !(offsets > 0 && object.isCube())) return method;
  }
  return std::nullopt;
}

Base baseFor(Domain domain, Base widest) {
  switch (domain) {
    case Domain::Real: return isReal(widest) ? widest : Base::Float;
    case Domain::Double: return Base::Double;
    case Domain::Number: return std::max(widest, Base::Int);
    case Domain::Integer: return widest == Base::Uint ? Base::Uint : Base::Int;
    case Domain::Uint: return Base::Uint;
    case Domain::Bool: return Base::Bool;
    case Domain::Any: break;
  }
  return widest;
}

const Type* intrinsicType(char letter, const Type* shared) {
  switch (letter) {
    case 's': return scalarType(shared->base);
    case '2':
    case '3':
    case '4': return vectorType(shared->base, letter - '0');
    case 'i': return scalarType(Base::Int);
    case 'j': return vectorType(Base::Int, 2);
    case 'b': return scalarType(Base::Bool);
    case 'u': return scalarType(Base::Uint);
    case 'B': return withBase(shared, Base::Bool);
    case 'I': return withBase(shared, Base::Int);
    case 'D': return withBase(shared, Base::Double);
    case 'q':
    case 'U': return withBase(shared, Base::Uint);
    case 'F': return withBase(shared, Base::Float);
    case 't': return shared->isMatrix() ? matrixType(shared->base, shared->columns, shared->rows) : shared;
    case 'v': return voidType();
    case 'w':
    case 'x':
    case 'y':
    case 'z': return scalarOrVector(Base::Float, letter - 'w' + 1);
    default: return shared;
  }
}

/// The type of an intrinsic's T; null if the arguments do not fit.
const Type* sharedType(const IntrinsicSignature& signature, std::string_view name, const Exprs& arguments) {
  const Type* shape = scalarType(Base::Bool);
  Base widest = Base::Bool;
  for (size_t i = 0; i < arguments.size() && shape; ++i) {
    const char letter = signature.parameters[i];
    const Type* type = arguments[i]->type;
    if (!type->isNumeric() || (letter == 'V' && type->rows > 1 && type->columns > 1)) return nullptr;
    if (letter == 'T' || letter == 'V') shape = commonShape(shape, type);
    if (letter == '4') shape = vectorType(Base::Bool, 4);
    if (letter != 'o') widest = std::max(widest, type->base);
  }
  if (widest == Base::Double && !listed(kDoubleIntrinsics, name)) widest = Base::Float;
  return shape ? withBase(shape, baseFor(signature.domain, widest)) : nullptr;
}

/// Lower is better. Shape outweighs base type, as it does in FXC.
std::optional<uint32_t> conversionCost(const Type* from, const Type* to) {
  constexpr uint32_t kShapeWeight = 256;
  constexpr uint32_t kAcrossFamilies = 8;
  const Conversion conversion = classifyConversion(from, to);
  if (conversion == Conversion::Impossible) return std::nullopt;
  if (sameType(from, to)) return from->minimumPrecision == to->minimumPrecision ? 0 : 1;
  uint32_t cost = conversion == Conversion::Truncation ? kShapeWeight * kShapeWeight
                  : conversion == Conversion::Splat    ? kShapeWeight
                                                       : 1;
  if (!from->isNumeric() || !to->isNumeric()) return cost + kShapeWeight;
  if (from->base == to->base) return cost;
  const bool sameFamily = isReal(from->base) == isReal(to->base) && to->base != Base::Bool;
  cost += sameFamily ? 2 : kAcrossFamilies;
  const bool natural = to->base == Base::Float || to->base == Base::Int;
  return cost + (natural ? 0 : to->base == Base::Bool ? 2 : 1);
}

std::optional<uint32_t> callCost(const Function& function, const Exprs& arguments) {
  spend(10 + 4 * function.parameters.size());
  if (arguments.size() > function.parameters.size()) return std::nullopt;
  uint32_t total = 0;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Variable& parameter = *function.parameters[i];
    if (i >= arguments.size()) {
      if (!parameter.initialiser) return std::nullopt;
      continue;
    }
    const auto in =
        parameter.modifiers.has(Modifiers::In) ? conversionCost(arguments[i]->type, parameter.type) : 0;
    const auto out =
        parameter.modifiers.has(Modifiers::Out) ? conversionCost(parameter.type, arguments[i]->type) : 0;
    if (!in || !out) return std::nullopt;
    total += std::max(*in, *out);
  }
  return total;
}

[[noreturn]] void noOverload(const Token& name, const Exprs& arguments) {
  std::string types;
  for (size_t i = 0; i < arguments.size() && types.size() < kMaxMessageBytes; ++i)
    types += (i == 0 ? "" : ", ") + typeName(arguments[i]->type);
  error(name.location, Code::NoOverload, "'{}': no matching {} parameter function for ({})", name.text,
        arguments.size(), types);
}

}  // namespace

const Function* Checker::resolve(std::span<Function* const> candidates, const Token& name,
                                 const Exprs& arguments) {
  const Function* best = nullptr;
  uint32_t bestCost = 0;
  bool tied = false;
  for (const Function* candidate : candidates) {
    const std::optional<uint32_t> cost = callCost(*candidate, arguments);
    if (!cost || (best && *cost > bestCost)) continue;
    tied = best && *cost == bestCost;
    best = candidate;
    bestCost = *cost;
  }
  if (tied) error(name.location, Code::AmbiguousCall, "'{}': ambiguous function call", name.text);
  return best;
}

const Expr* Checker::outputArgument(const Expr* target, const Type* from) {
  noteWrite(target);
  checkConversion(from, target->type, target->location);
  return target;
}

const Expr* Checker::callFunction(const Function& function, Exprs arguments, const Location& location) {
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Variable& parameter = *function.parameters[i];
    spend(kAllocationSteps);
    if (i == arguments.size()) arguments.push_back(parameter.initialiser);
    if (i == 0 && function.owner && !isAssignable(arguments[0])) {
      // A member function works on a copy of an object that cannot be written.
      arguments[0] = node(Kind::Convert, function.owner, location, {arguments[0]});
    } else {
      arguments[i] = parameter.modifiers.has(Modifiers::Out) ? outputArgument(arguments[i], parameter.type)
                                                             : convert(arguments[i], parameter.type);
    }
  }
  noteCall(&function);
  Expr* expr = node(Kind::Call, function.returnType, location, std::move(arguments));
  expr->function = &function;
  return expr;
}

/// Null unless a member function calls another on its own object, as `f()` or `Parent::f()`.
const Expr* Checker::memberCall(const Token& name, const Exprs& arguments) {
  if (!function_ || !function_->owner) return nullptr;
  const size_t split = name.text.rfind("::");
  const Type* named =
      split == std::string_view::npos ? function_->owner : findType(name.text.substr(0, split));
  Token method = name;
  if (split != std::string_view::npos) method.text.remove_prefix(split + 2);
  bool reached = false;
  for (const Type* owner = function_->owner; owner; owner = owner->parent) {
    spend(kEntrySteps);
    reached |= owner == named;
    if (!reached || !memberFunctions_.contains({owner, method.text})) continue;
    const Expr* self = reference(*function_->parameters[0], name.location);
    return methodCall(node(Kind::Member, owner, name.location, {self}), method, arguments);
  }
  return nullptr;
}

const Expr* Checker::debugMessage(const Token& name, Exprs arguments) {
  Expr* expr = node(Kind::Intrinsic, voidType(), name.location, std::move(arguments));
  expr->bits = expr->operands.size();
  expr->name = name.text;
  return expr;
}

/// tex2D and its kin; null for any other name. `bits` is the texture's row in kLegacyTextures.
const Expr* Checker::legacySample(const Token& name, Exprs arguments) {
  const auto* texture = std::ranges::find_if(
      kLegacyTextures, [&](const LegacyTexture& each) { return name.text.starts_with(each.intrinsic); });
  if (texture == std::end(kLegacyTextures)) return nullptr;
  const std::string_view how = name.text.substr(texture->intrinsic.size());
  if (!how.empty() && !listed("bias grad lod proj", how)) return nullptr;
  const bool packed = !how.empty() && how != "grad";
  const bool counted = arguments.size() == 2 ? how != "grad" : arguments.size() == 4 && !packed;
  if (!counted || !arguments[0]->type->isObject(ObjectClass::Sampler)) noOverload(name, arguments);
  const Type* position = scalarOrVector(Base::Float, packed ? 4 : findObject(texture->type)->axes);
  for (size_t i = 1; i < arguments.size(); ++i) arguments[i] = convert(arguments[i], position);
  Expr* expr = node(Kind::Intrinsic, vectorType(Base::Float, 4), name.location, std::move(arguments));
  expr->name = name.text;
  expr->bits = texture - std::begin(kLegacyTextures);
  expr->isConstant = false;
  return expr;
}

const Expr* Checker::call(const Token& name, Exprs arguments) {
  if (const Expr* expr = memberCall(name, arguments)) return expr;
  const Symbol* symbol = find(name.text);
  if (symbol && symbol->variable) symbol = scopes_[0].contains(name.text) ? &scopes_[0][name.text] : nullptr;
  const bool declared = symbol && !symbol->functions.empty();
  const Function* function = declared ? resolve(symbol->functions, name, arguments) : nullptr;
  const bool builtIn =
      name.is("mul") || std::any_of(std::begin(kIntrinsics), std::end(kIntrinsics),
                                    [&](const auto& row) { return listed(row.names, name.text); });
  // A user's overload of an intrinsic wins only if it takes the arguments in the shapes they have.
  const auto keepsShapes = [&] {
    return std::equal(arguments.begin(), arguments.end(), function->parameters.begin(),
                      [](const Expr* a, const Variable* p) { return a->type->size == p->type->size; });
  };
  if (function && (!builtIn || keepsShapes()))
    return callFunction(*function, std::move(arguments), name.location);
  if (builtIn) {
    if (const Expr* expr = name.is("mul") ? multiply(name, arguments) : intrinsic(name, arguments))
      return expr;
    if (function) return callFunction(*function, std::move(arguments), name.location);
  }
  if (const Expr* expr = legacySample(name, arguments)) return expr;
  if (declared || builtIn) noOverload(name, arguments);
  if (name.is("CheckAccessFullyMapped")) notImplemented(name.location, "tiled resources");
  if (isVariable(name.text)) error(name.location, Code::NotAFunction, "'{}' is not a function", name.text);
  error(name.location, Code::Undeclared, "undeclared identifier '{}'", name.text);
}

const Expr* Checker::intrinsic(const Token& name, Exprs arguments) {
  for (const IntrinsicSignature& signature : kIntrinsics) {
    if (signature.parameters.size() != arguments.size() || !listed(signature.names, name.text)) continue;
    const Type* shared = sharedType(signature, name.text, arguments);
    if (!shared || (name.is("determinant") && shared->rows != shared->columns)) break;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const char letter = signature.parameters[i];
      if (letter == 'o' || letter == 'q' || letter >= 'w') {
        outputArgument(arguments[i], intrinsicType(letter, shared));
      } else if (letter == '&') {
        outputArgument(arguments[i], scalarType(arguments[0]->type->base));
      } else if (letter == '*') {
        arguments[i] = convert(arguments[i], scalarType(arguments[0]->type->base));
      } else {
        arguments[i] = convert(arguments[i], intrinsicType(letter, shared));
      }
    }
    Expr* expr =
        node(Kind::Intrinsic, intrinsicType(signature.result, shared), name.location, std::move(arguments));
    expr->bits = std::min(signature.parameters.find_first_of("oqwxyz"), signature.parameters.size());
    expr->isConstant &=
        !name.text.starts_with("GetRenderTarget") && !name.text.starts_with("Evaluate") && !name.is("noise");
    expr->name = name.text;
    return expr;
  }
  return nullptr;
}

const Expr* Checker::multiply(const Token& name, const Exprs& arguments) {
  if (arguments.size() != 2 || !arguments[0]->type->isNumeric() || !arguments[1]->type->isNumeric())
    return nullptr;
  const Type* a = arguments[0]->type;
  const Type* b = arguments[1]->type;
  if (a->kind == Type::Kind::Scalar || b->kind == Type::Kind::Scalar) {
    return binary(Operator::Multiply, arguments[0], arguments[1], name.location);
  }
  const Base base = std::max({a->base, b->base, Base::Int});
  const uint32_t inner = std::min<uint32_t>(a->columns, b->isMatrix() ? b->rows : b->columns);
  const Type* left = a->isMatrix() ? matrixType(base, a->rows, inner) : vectorType(base, inner);
  const Type* right = b->isMatrix() ? matrixType(base, inner, b->columns) : vectorType(base, inner);
  const Type* result = a->isMatrix() && b->isMatrix() ? matrixType(base, a->rows, b->columns)
                       : a->isMatrix()                ? vectorType(base, a->rows)
                       : b->isMatrix()                ? vectorType(base, b->columns)
                                                      : scalarType(base);
  Expr* expr = node(Kind::Intrinsic, result, name.location,
                    {convert(arguments[0], left), convert(arguments[1], right)});
  expr->bits = expr->operands.size();
  expr->name = name.text;
  return expr;
}

const Expr* Checker::methodCall(const Expr* object, const Token& name, Exprs arguments) {
  if (const std::vector<Function*>* statics = staticFunctions(object->type, name.text)) {
    if (const Function* function = resolve(*statics, name, arguments))
      return comma(object, callFunction(*function, std::move(arguments), name.location));
  }
  while (object->type->parent && !memberFunctions_.contains({object->type, name.text})) {
    object = node(Kind::Member, object->type->parent, object->location, {object});
  }
  const Type* receiver = object->type;
  if (const auto found = memberFunctions_.find({receiver, name.text}); found != memberFunctions_.end()) {
    Exprs all{object};
    all.insert(all.end(), arguments.begin(), arguments.end());
    const Function* function = resolve(found->second, name, all);
    if (!function) noOverload(name, arguments);
    return callFunction(*function, std::move(all), name.location);
  }
  const auto method =
      receiver->object ? findMethod(*receiver->object, name.text, arguments.size()) : std::nullopt;
  if (!method) {
    error(name.location, Code::NoOverload, "'{}' has no method '{}' that takes {} arguments",
          typeName(receiver), name.text, arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const char letter = method->parameters[i];
    if (letter == 'S' || letter == 'C') {
      if (!arguments[i]->type->isObject(letter == 'S' ? ObjectClass::Sampler
                                                      : ObjectClass::ComparisonSampler)) {
        error(arguments[i]->location, Code::NoOverload, "'{}' needs a {}, not '{}'", name.text,
              letter == 'S' ? "SamplerState" : "SamplerComparisonState", typeName(arguments[i]->type));
      }
    } else if (letter == 'n') {
      const bool isSigned = arguments[i]->type->base == Base::Int && arguments[i]->kind != Kind::Literal;
      arguments[i] = convert(arguments[i], scalarType(isSigned ? Base::Int : Base::Uint));
    } else {
      arguments[i] = letter == '&' ? outputArgument(arguments[i], scalarType(Base::Uint))
                                   : convert(arguments[i], methodType(letter, receiver));
    }
  }
  arguments.insert(arguments.begin(), object);
  Expr* expr =
      node(Kind::Method, methodType(method->result, receiver), object->location, std::move(arguments));
  expr->name = name.text;
  return expr;
}

}  // namespace weft::hlsl
