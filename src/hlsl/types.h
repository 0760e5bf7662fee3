// HLSL's types, and where their components lie in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hlsl/diagnostics.h"
#include "shader/program.h"

namespace weft::hlsl {

/// In order of promotion. Half and the minimum-precision types compute at 32 bits.
enum class Base : uint8_t { Bool, Int, Uint, Half, Float, Double };

constexpr bool isReal(Base base) { return base >= Base::Half; }

enum class ObjectClass : uint8_t {
  Sampler,
  ComparisonSampler,
  Resource,       ///< t#
  UnorderedView,  ///< u#
  ConstantBuffer,
  Stream,
  Patch,
  Interface,
  EffectState,  ///< Belongs to the effects framework; declared and ignored.
};

struct ObjectInfo {
  enum class Access : uint8_t { Indexed, Append, Consume, RasterizerOrdered };

  std::string_view name;
  ObjectClass objectClass;
  shader::ResourceDimension dimension = shader::ResourceDimension::Unknown;
  uint8_t axes = 0;  ///< Coordinates without the array slice: 3 for a cube.
  bool array = false;
  Access access = Access::Indexed;

  uint32_t coordinates() const { return axes + (array ? 1 : 0); }
  /// How many numbers give its size.
  uint32_t sizeCount() const { return coordinates() - (isCube() ? 1 : 0); }
  bool isCube() const;
  bool isMultisampled() const;
  bool isBuffer() const;
  bool isIndexable() const;
};

const ObjectInfo* findObject(std::string_view name);

/// The textures that a Direct3D 9 sampler may stand for, and how the intrinsics that read each begin.
struct LegacyTexture {
  std::string_view intrinsic;
  std::string_view type;
};

inline constexpr LegacyTexture kLegacyTextures[] = {
    {"tex1D", "Texture1D"}, {"tex2D", "Texture2D"}, {"tex3D", "Texture3D"}, {"texCUBE", "TextureCube"}};

struct Modifiers {
  enum Flag : uint32_t {
    Static = 1 << 0,
    Const = 1 << 1,
    Uniform = 1 << 2,
    In = 1 << 3,
    Out = 1 << 4,
    GroupShared = 1 << 5,
    RowMajor = 1 << 6,
    ColumnMajor = 1 << 7,
    NoInterpolation = 1 << 8,
    NoPerspective = 1 << 9,
    Centroid = 1 << 10,
    Sample = 1 << 11,
    Unorm = 1 << 12,
    Snorm = 1 << 13,
    Precise = 1 << 14,
    GloballyCoherent = 1 << 15,
    Point = 1 << 16,
    Line = 1 << 17,
    Triangle = 1 << 18,
    LineAdjacency = 1 << 19,
    TriangleAdjacency = 1 << 20,
  };
  uint32_t flags = 0;

  bool has(uint32_t any) const { return (flags & any) != 0; }
};

struct Type;

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  Modifiers modifiers;
  std::string_view semantic;
  Location location;
  uint32_t first = 0;  ///< Its first component within the struct.
};

/// Every value is a flat list of `size` components: matrices row by row, an object as one component.
struct Type {
  enum class Kind : uint8_t { Void, Scalar, Vector, Matrix, Array, Struct, Object };

  Kind kind = Kind::Void;
  Base base = Base::Float;
  uint8_t rows = 1;
  uint8_t columns = 1;
  bool rowMajor = false;
  bool holdsObjects = false;
  bool holdsNumbers = false;
  bool isOpen = false;  ///< A struct whose members are still being read, so that its size is not known.
  /// What min16float and its kin are called in reflection. It also tells overloads apart.
  shader::VariableType minimumPrecision = shader::VariableType::Void;
  uint32_t size = 0;
  uint32_t doubles = 0;           ///< How many of the components are doubles.
  uint32_t depth = 0;             ///< Of nested arrays and structs.
  uint32_t count = 0;             ///< Array elements (0 if unsized), or samples.
  const Type* element = nullptr;  ///< Of an array, or an object's template argument.
  Modifiers elementModifiers;     ///< unorm or snorm.
  const ObjectInfo* object = nullptr;
  std::string_view name;  ///< Of a struct or interface; or "InputPatch" or "OutputPatch", which are arrays.
  std::vector<Field> fields;  ///< Those of `parent` come first.
  const Type* parent = nullptr;
  std::vector<const Type*> interfaces;  ///< Those of `parent` too.
  const Type* outer = nullptr;          ///< The struct in which this one is defined.
  std::string_view scope;  ///< The prefix, such as "S::", of a struct's static members and nested types.

  uint32_t words() const { return size + doubles; }
  bool isNumeric() const { return kind >= Kind::Scalar && kind <= Kind::Matrix; }
  bool isMatrix() const { return kind == Kind::Matrix; }
  bool isArray() const { return kind == Kind::Array; }
  bool isStruct() const { return kind == Kind::Struct; }
  bool isUnsized() const { return isArray() && count == 0; }
  bool isVoid() const { return kind == Kind::Void; }
  bool isPatch() const { return isArray() && !name.empty(); }
  bool isObject(ObjectClass objectClass) const { return object && object->objectClass == objectClass; }
};

const Type* voidType();
const Type* scalarType(Base base);
const Type* vectorType(Base base, uint32_t size);
/// A scalar if `size` is 1.
const Type* scalarOrVector(Base base, uint32_t size);
const Type* matrixType(Base base, uint32_t rows, uint32_t columns, bool rowMajor = false);
const Type* withOrder(const Type* matrix, bool rowMajor);
const Type* withBase(const Type* numeric, Base base);
/// Null unless `name` is like "float", "uint3" or "half4x4".
const Type* findNumericType(std::string_view name);
/// The type under all of an array's dimensions.
const Type* innermost(const Type* type);

/// Equality, apart from matrix packing and minimum precision.
bool sameType(const Type* a, const Type* b);
std::string typeName(const Type* type);
/// The scalar or object type of each component.
std::vector<const Type*> componentTypes(const Type* type);

enum class Packing {
  Registers,  ///< Constant buffers: nothing straddles 16 bytes; arrays, structs and matrices start afresh.
  Tight,      ///< Structured buffers.
};

inline constexpr uint32_t kRegisterWords = 4;
inline constexpr uint32_t kWordBytes = 4;

/// Offsets and sizes count 32-bit words. Objects take no room.
struct Layout {
  std::vector<uint32_t> offsets;  ///< One for each component.
  uint32_t size = 0;              ///< Without padding at the end.
};

Layout layOut(const Type* type, Packing packing);
/// Where a value of `type` starts when the one before it ends at `end`.
uint32_t placeAfter(uint32_t end, const Type* type, Packing packing);
/// The components' `addresses`, and after each double's that of its high word.
std::vector<uint32_t> wordAddresses(const std::vector<uint32_t>& addresses, const Type* type);
/// The distance between the elements of an array of `type`.
uint32_t strideOf(const Type* type, Packing packing);

}  // namespace weft::hlsl
