// The tables of built-in types, and the packing rules.
#include "hlsl/types.h"

#include <algorithm>
#include <array>

#include "base/bits.h"
#include "hlsl/budget.h"

namespace weft::hlsl {
namespace {

using Dimension = shader::ResourceDimension;
using Kind = Type::Kind;
using Access = ObjectInfo::Access;
using enum ObjectClass;

constexpr uint64_t kPartSteps = 20;  // For each member or dimension of a type that is visited.

constexpr ObjectInfo kObjects[] = {
    {"SamplerState", Sampler},
    {"sampler", Sampler},
    {"sampler1D", Sampler},
    {"sampler2D", Sampler},
    {"sampler3D", Sampler},
    {"samplerCUBE", Sampler},
    {"SamplerComparisonState", ComparisonSampler},
    {"Buffer", Resource, Dimension::Buffer, 1},
    {"Texture1D", Resource, Dimension::Texture1D, 1},
    {"Texture1DArray", Resource, Dimension::Texture1DArray, 1, true},
    {"Texture2D", Resource, Dimension::Texture2D, 2},
    {"texture2D", Resource, Dimension::Texture2D, 2},
    {"texture1D", Resource, Dimension::Texture1D, 1},
    {"texture3D", Resource, Dimension::Texture3D, 3},
    {"textureCUBE", Resource, Dimension::TextureCube, 3},
    {"Texture2DArray", Resource, Dimension::Texture2DArray, 2, true},
    {"Texture2DMS", Resource, Dimension::Texture2DMs, 2},
    {"Texture2DMSArray", Resource, Dimension::Texture2DMsArray, 2, true},
    {"Texture3D", Resource, Dimension::Texture3D, 3},
    {"TextureCube", Resource, Dimension::TextureCube, 3},
    {"TextureCubeArray", Resource, Dimension::TextureCubeArray, 3, true},
    {"ByteAddressBuffer", Resource, Dimension::RawBuffer, 1},
    {"StructuredBuffer", Resource, Dimension::StructuredBuffer, 1},
    {"RWBuffer", UnorderedView, Dimension::Buffer, 1},
    {"RWTexture1D", UnorderedView, Dimension::Texture1D, 1},
    {"RWTexture1DArray", UnorderedView, Dimension::Texture1DArray, 1, true},
    {"RWTexture2D", UnorderedView, Dimension::Texture2D, 2},
    {"RWTexture2DArray", UnorderedView, Dimension::Texture2DArray, 2, true},
    {"RWTexture3D", UnorderedView, Dimension::Texture3D, 3},
    {"RWByteAddressBuffer", UnorderedView, Dimension::RawBuffer, 1},
    {"RWStructuredBuffer", UnorderedView, Dimension::StructuredBuffer, 1},
    {"AppendStructuredBuffer", UnorderedView, Dimension::StructuredBuffer, 1, false, Access::Append},
    {"ConsumeStructuredBuffer", UnorderedView, Dimension::StructuredBuffer, 1, false, Access::Consume},
    {"RasterizerOrderedBuffer", UnorderedView, Dimension::Buffer, 1, false, Access::RasterizerOrdered},
    {"RasterizerOrderedTexture1D", UnorderedView, Dimension::Texture1D, 1, false, Access::RasterizerOrdered},
    {"RasterizerOrderedTexture1DArray", UnorderedView, Dimension::Texture1DArray, 1, true,
     Access::RasterizerOrdered},
    {"RasterizerOrderedTexture2D", UnorderedView, Dimension::Texture2D, 2, false, Access::RasterizerOrdered},
    {"RasterizerOrderedTexture2DArray", UnorderedView, Dimension::Texture2DArray, 2, true,
     Access::RasterizerOrdered},
    {"RasterizerOrderedTexture3D", UnorderedView, Dimension::Texture3D, 3, false, Access::RasterizerOrdered},
    {"RasterizerOrderedByteAddressBuffer", UnorderedView, Dimension::RawBuffer, 1, false,
     Access::RasterizerOrdered},
    {"RasterizerOrderedStructuredBuffer", UnorderedView, Dimension::StructuredBuffer, 1, false,
     Access::RasterizerOrdered},
    {"ConstantBuffer", ConstantBuffer},
    {"PointStream", Stream},
    {"LineStream", Stream},
    {"TriangleStream", Stream},
    {"InputPatch", Patch},
    {"OutputPatch", Patch},
    {"BlendState", EffectState},
    {"DepthStencilState", EffectState},
    {"RasterizerState", EffectState},
    {"string", EffectState},
    {"texture", EffectState},
    {"Texture", EffectState},
    {"VertexShader", EffectState},
    {"vertexshader", EffectState},
    {"HullShader", EffectState},
    {"DomainShader", EffectState},
    {"GeometryShader", EffectState},
    {"PixelShader", EffectState},
    {"pixelshader", EffectState},
    {"ComputeShader", EffectState},
    {"RenderTargetView", EffectState},
    {"DepthStencilView", EffectState},
    {"interface", Interface},
};

struct BaseName {
  std::string_view name;
  Base base;
  shader::VariableType minimumPrecision = shader::VariableType::Void;
};
// The first entries are in the order of Base.
constexpr BaseName kBaseNames[] = {
    {"bool", Base::Bool},
    {"int", Base::Int},
    {"uint", Base::Uint},
    {"half", Base::Half},
    {"float", Base::Float},
    {"double", Base::Double},
    {"dword", Base::Uint},
    {"min16float", Base::Half, shader::VariableType::Min16Float},
    {"min10float", Base::Half, shader::VariableType::Min10Float},
    {"min16int", Base::Int, shader::VariableType::Min16Int},
    {"min12int", Base::Int, shader::VariableType::Min12Int},
    {"min16uint", Base::Uint, shader::VariableType::Min16Uint},
};

struct NumericTypes {
  Type scalar;
  std::array<Type, 4> vectors;
  Type matrices[4][4][2];
};

Type makeNumeric(Kind kind, const BaseName& name, uint32_t rows, uint32_t columns, bool rowMajor) {
  return {.kind = kind,
          .base = name.base,
          .rows = static_cast<uint8_t>(rows),
          .columns = static_cast<uint8_t>(columns),
          .rowMajor = rowMajor,
          .holdsNumbers = true,
          .minimumPrecision = name.minimumPrecision,
          .size = rows * columns,
          .doubles = name.base == Base::Double ? rows * columns : 0};
}

const NumericTypes& numericTypes(size_t row) {
  static const std::vector<NumericTypes> table = [] {
    std::vector<NumericTypes> all(std::size(kBaseNames));
    for (size_t i = 0; i < all.size(); ++i) {
      const BaseName& each = kBaseNames[i];
      all[i].scalar = makeNumeric(Kind::Scalar, each, 1, 1, false);
      for (uint32_t c = 0; c < 4; ++c) {
        all[i].vectors[c] = makeNumeric(Kind::Vector, each, 1, c + 1, false);
        for (uint32_t r = 0; r < 4; ++r) {
          all[i].matrices[r][c][0] = makeNumeric(Kind::Matrix, each, r + 1, c + 1, false);
          all[i].matrices[r][c][1] = makeNumeric(Kind::Matrix, each, r + 1, c + 1, true);
        }
      }
    }
    return all;
  }();
  return table[row];
}

const NumericTypes& numericTypes(Base base) { return numericTypes(static_cast<size_t>(base)); }

/// In kBaseNames.
size_t rowOf(const Type* type) {
  if (type->minimumPrecision == shader::VariableType::Void) return static_cast<size_t>(type->base);
  return std::ranges::find(kBaseNames, type->minimumPrecision, &BaseName::minimumPrecision) -
         std::begin(kBaseNames);
}

void appendComponentTypes(const Type* type, std::vector<const Type*>& out) {
  spend(kPartSteps);
  if (type->size == 0) return;
  if (type->isNumeric()) out.insert(out.end(), type->size, scalarType(type->base));
  if (type->object) out.push_back(type);
  if (type->isArray()) {
    const size_t first = out.size();
    appendComponentTypes(type->element, out);
    spend(2 * type->size);
    out.resize(first + type->size);
    for (size_t i = first + type->element->size; i < out.size(); ++i) out[i] = out[i - type->element->size];
  }
  for (const Field& field : type->fields) appendComponentTypes(field.type, out);
}

uint32_t alignmentOf(const Type* type) { return type->doubles == 0 ? 1 : 2; }

Layout layOutNumeric(const Type* type, Packing packing) {
  const bool byColumn = type->isMatrix() && !type->rowMajor;
  const uint32_t words = alignmentOf(type);
  const uint32_t length = (byColumn ? type->rows : type->columns) * words;
  const uint32_t stride = packing == Packing::Tight ? length : alignUp(length, kRegisterWords);
  Layout layout;
  layout.offsets.reserve(type->size);
  for (uint32_t r = 0; r < type->rows; ++r) {
    for (uint32_t c = 0; c < type->columns; ++c) {
      layout.offsets.push_back(byColumn ? c * stride + r * words : r * stride + c * words);
    }
  }
  layout.size = layout.offsets.back() + words;
  return layout;
}

}  // namespace

bool ObjectInfo::isCube() const {
  return dimension == Dimension::TextureCube || dimension == Dimension::TextureCubeArray;
}
bool ObjectInfo::isMultisampled() const {
  return dimension == Dimension::Texture2DMs || dimension == Dimension::Texture2DMsArray;
}
bool ObjectInfo::isBuffer() const {
  return dimension == Dimension::Buffer || dimension == Dimension::RawBuffer ||
         dimension == Dimension::StructuredBuffer;
}

bool ObjectInfo::isIndexable() const {
  return !isCube() && objectClass != Stream && access != Access::Append && access != Access::Consume;
}

const ObjectInfo* findObject(std::string_view name) {
  for (const ObjectInfo& object : kObjects) {
    if (object.name == name) return &object;
  }
  return nullptr;
}

const Type* voidType() {
  static const Type type;
  return &type;
}
const Type* scalarType(Base base) { return &numericTypes(base).scalar; }
const Type* vectorType(Base base, uint32_t size) { return &numericTypes(base).vectors.at(size - 1); }
const Type* scalarOrVector(Base base, uint32_t size) {
  return size == 1 ? scalarType(base) : vectorType(base, size);
}
const Type* matrixType(Base base, uint32_t rows, uint32_t columns, bool rowMajor) {
  return &numericTypes(base).matrices[rows - 1][columns - 1][rowMajor ? 1 : 0];
}

const Type* withOrder(const Type* matrix, bool rowMajor) {
  return &numericTypes(rowOf(matrix)).matrices[matrix->rows - 1][matrix->columns - 1][rowMajor ? 1 : 0];
}

const Type* withBase(const Type* numeric, Base base) {
  if (numeric->isMatrix()) return matrixType(base, numeric->rows, numeric->columns, numeric->rowMajor);
  return numeric->kind == Kind::Vector ? vectorType(base, numeric->size) : scalarType(base);
}

const Type* findNumericType(std::string_view name) {
  const auto isExtent = [](char c) { return c >= '1' && c <= '4'; };
  for (size_t row = 0; row < std::size(kBaseNames); ++row) {
    if (!name.starts_with(kBaseNames[row].name)) continue;
    const NumericTypes& types = numericTypes(row);
    const std::string_view shape = name.substr(kBaseNames[row].name.size());
    if (shape.empty()) return &types.scalar;
    if (shape.size() == 1 && isExtent(shape[0])) return &types.vectors[shape[0] - '1'];
    if (shape.size() == 3 && isExtent(shape[0]) && shape[1] == 'x' && isExtent(shape[2]))
      return &types.matrices[shape[0] - '1'][shape[2] - '1'][0];
  }
  return nullptr;
}

const Type* innermost(const Type* type) {
  while (type->isArray()) type = type->element;
  return type;
}

bool sameType(const Type* a, const Type* b) {
  if (a == b) return true;
  spend(4);
  if (!a || !b || a->kind != b->kind || a->isStruct() || a->isObject(Interface)) return false;
  if (a->isNumeric()) return a->base == b->base && a->rows == b->rows && a->columns == b->columns;
  if (a->isArray()) return a->count == b->count && sameType(a->element, b->element);
  return a->object->objectClass == b->object->objectClass && a->object->dimension == b->object->dimension &&
         a->object->access == b->object->access && sameType(a->element, b->element);
}

std::string typeName(const Type* type) {
  const std::string_view base = kBaseNames[rowOf(type)].name;
  switch (type->kind) {
    case Kind::Void: return "void";
    case Kind::Scalar: return std::string(base);
    case Kind::Vector: return fmt::format("{}{}", base, type->size);
    case Kind::Matrix: return fmt::format("{}{}x{}", base, type->rows, type->columns);
    case Kind::Struct: return std::string(type->name);
    case Kind::Object:
      if (type->isObject(Interface)) return std::string(type->name);
      return std::string(type->object->name) + (type->element ? "<" + typeName(type->element) + ">" : "");
    case Kind::Array: break;
  }
  std::string name = typeName(innermost(type));
  for (; type->isArray(); type = type->element) name += fmt::format("[{}]", type->count);
  return name;
}

std::vector<const Type*> componentTypes(const Type* type) {
  std::vector<const Type*> types;
  types.reserve(type->size);
  appendComponentTypes(type, types);
  return types;
}

uint32_t placeAfter(uint32_t end, const Type* type, Packing packing) {
  if (!type->holdsNumbers) return end;
  end = alignUp(end, alignmentOf(type));
  if (packing == Packing::Tight) return end;
  const bool fits = type->isNumeric() && end % kRegisterWords + layOut(type, packing).size <= kRegisterWords;
  return fits ? end : alignUp(end, kRegisterWords);
}

std::vector<uint32_t> wordAddresses(const std::vector<uint32_t>& addresses, const Type* type) {
  if (type->doubles == 0) return addresses;
  spend(4 * addresses.size());
  const std::vector<const Type*> types = componentTypes(type);
  std::vector<uint32_t> words;
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (uint32_t word = 0; word < types[i]->words(); ++word) words.push_back(addresses[i] + word);
  }
  return words;
}

uint32_t strideOf(const Type* type, Packing packing) {
  return alignUp(layOut(type, packing).size, packing == Packing::Tight ? alignmentOf(type) : kRegisterWords);
}

Layout layOut(const Type* type, Packing packing) {
  spend(kPartSteps + kAllocationSteps + 3 * uint64_t{type->size});
  if (type->isNumeric()) return layOutNumeric(type, packing);
  Layout layout;
  layout.offsets.reserve(type->size);
  if (!type->holdsNumbers) {
    layout.offsets.resize(type->size);
    return layout;
  }
  const auto append = [&](const Layout& part, uint32_t start) {
    for (const uint32_t offset : part.offsets) layout.offsets.push_back(start + offset);
    layout.size = start + part.size;
  };
  for (const Field& field : type->fields) {
    append(layOut(field.type, packing), placeAfter(layout.size, field.type, packing));
  }
  if (type->isArray()) {
    const Layout element = layOut(type->element, packing);
    const uint32_t stride = placeAfter(element.size, type, packing);
    for (uint32_t i = 0; i < type->count; ++i) append(element, i * stride);
  }
  return layout;
}

}  // namespace weft::hlsl
