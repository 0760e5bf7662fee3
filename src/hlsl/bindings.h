// What a shader takes from its application: buffers' layouts, registers, and their reflection.
#pragma once

#include <map>

#include "hlsl/ast.h"
#include "hlsl/target.h"

namespace weft::hlsl {

struct Binding {
  static constexpr uint32_t kUnbounded = shader::Binding::kUnbounded;

  enum class Kind : uint8_t {
    Sampler,
    Resource,
    TextureBuffer,
    Unordered,
    ConstantBuffer,
    GroupShared,
    Interface
  };
  struct Member {
    const Variable* variable;
    const Type* type;     ///< The variable's, or the T of a ConstantBuffer<T>.
    uint32_t offset = 0;  ///< In words.
    uint32_t size = 0;
    bool used = false;
  };

  Kind kind = Kind::ConstantBuffer;
  std::string_view name;
  Location location;
  const Type* object = nullptr;  ///< Of a sampler, resource, view or interface, without array dimensions.
  uint32_t count = 1;            ///< Or kUnbounded.
  std::optional<RegisterBinding> requested;
  std::vector<Member> members;
  uint32_t size = 0;    ///< Of a buffer, in registers; of group-shared memory, in words.
  uint32_t stride = 0;  ///< Of structured memory, in words; 0 for any other.
  bool globallyCoherent = false;
  /// A member of whichever class instance the application binds: `reg` counts from the instance's first.
  bool ofInstance = false;
  bool reservesUnused = true;  ///< Keeps the register that it asks for even if the shader does not use it.

  std::set<uint32_t> usedElements;
  uint32_t usedRegisters = 0;  ///< One more than the last register of a buffer that is read.
  bool dynamicallyIndexed = false;
  bool usesCounter = false;
  uint32_t reg = 0;
  uint32_t id = 0;  ///< How operands name it: its register, or in model 5.1 its number among its kind.

  uint32_t space() const { return requested ? requested->space : 0; }
  bool isWritable() const { return kind == Kind::Unordered || kind == Kind::GroupShared; }
  bool hasHiddenCounter() const;
};

/// A class that the application may put behind one of the shader's interfaces.
struct LinkedClass {
  const Type* type;
  uint32_t buffer = 0;            ///< The binding that holds an instance's numbers.
  std::vector<uint32_t> objects;  ///< Those of its textures and samplers.
};

/// An fcall: the first `split` classes that implement the interface run the first function body.
struct CallSite {
  uint32_t binding;
  uint32_t split;
  std::array<uint32_t, 2> bodies;
};

class Bindings {
 public:
  struct Address {
    uint32_t binding;
    uint32_t offset;  ///< In words.
  };

  Bindings(const Module& module, const Function& entry, const Target& target);

  /// Where a uniform or a group-shared variable lives. Reports the kinds of uniform that are not implemented.
  Address find(const Variable& variable, const Location& use) const;
  /// The binding of each object, or array of them, inside a uniform struct.
  const std::vector<uint32_t>& objectsIn(const Variable& variable) const { return objectsIn_.at(&variable); }
  const Binding& operator[](uint32_t id) const { return bindings_[id]; }

  std::vector<const LinkedClass*> implementers(const Type* interface) const;

  void useElement(uint32_t id, uint32_t element);
  void useWord(uint32_t id, uint32_t word, bool dynamic);
  void indexAtRunTime(uint32_t id) { bindings_[id].dynamicallyIndexed = true; }
  void useCounter(uint32_t id) { bindings_[id].usesCounter = true; }
  /// Gives registers to the bindings that are used. Render targets take the first `targets` u registers.
  void assignRegisters(uint32_t targets);
  /// Adds their declarations and reflection.
  void declare(shader::Program& program) const;
  /// The program's function tables, classes and class instances; null if it has no interface slots.
  std::shared_ptr<const shader::Linkage> link(const std::vector<CallSite>& sites) const;

 private:
  std::optional<RegisterBinding> requestFor(const std::vector<RegisterBinding>& registers, char kind) const;
  std::optional<uint32_t> addObject(const Variable& variable);
  void addLegacyTextures(const Variable& sampler);
  void addObjectsIn(const Variable& whole, const Type* type, const std::string& name,
                    std::vector<RegisterBinding>& registers, std::vector<uint32_t>& ids);
  void addBuffer(const BufferBlock& block, bool takesConstantRegisters);
  void addGroupShared(const Variable& variable);
  void assignRegisters(char kind, uint32_t first, uint32_t limit);
  void assignRanges(char kind, uint32_t first);
  void assignGroupShared();

  // Dynamic linkage (linkage.cpp).
  void addClasses(const Module& module);
  bool isLinked(const Type* type) const;
  void assignSlots();
  void listInstance(const Variable& variable, uint16_t type, shader::Linkage& linkage) const;

  Target target_;
  std::vector<Binding> bindings_;
  std::map<const Variable*, Address> addresses_;
  std::map<const Variable*, std::vector<uint32_t>> objectsIn_;
  std::vector<const Variable*> uniforms_;  ///< In buffers or not.
  std::vector<LinkedClass> classes_;
  StringPool names_;
  std::deque<Variable> objectsInStructs_;
};

/// The RDEF chunk's view of the used bindings (reflect.cpp).
shader::Reflection reflect(const std::vector<Binding>& bindings);

shader::ReturnType returnTypeOf(const Type* resource);
/// All of its declaration but the register.
shader::ResourceDeclaration describeResource(const Binding& binding);

}  // namespace weft::hlsl
