// Class linkages and their instances (§7.19.6).
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "api/d3d11/child.h"
#include "shader/linkage.h"

namespace weft::d3d11 {

/// A variable of a class, or an array of them, as some shader declares it.
struct DeclaredInstance {
  shader::Linkage::Instance place;
  shader::Linkage::Class type;
};

/// The classes and instances of all the shaders that were made with it. Safe from any thread.
class ClassLinkage final : public ChildObject<ID3D11ClassLinkage> {
 public:
  explicit ClassLinkage(Device& device) : ChildObject(device) {}

  HRESULT GetClassInstance(const char* name, UINT index, ID3D11ClassInstance** output) override;
  HRESULT CreateClassInstance(const char* typeName, UINT constantBuffer, UINT vectorOffset, UINT firstTexture,
                              UINT firstSampler, ID3D11ClassInstance** output) override;

  /// Of two instances with one name, the first stays.
  void add(const shader::Linkage& tables);
  std::optional<DeclaredInstance> find(const std::string& name) const;

  /// Names are numbered in the order in which they are first asked about.
  UINT idOf(const std::string& name, bool isType);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, DeclaredInstance> instances_;
  std::map<std::string, UINT> instanceIds_, typeIds_;
};

/// An instance that is got by name is looked up only when it is bound, so it may be got before its shader is
/// made.
class ClassInstance final : public ChildObject<ID3D11ClassInstance> {
 public:
  ClassInstance(ClassLinkage& linkage, std::string name, UINT index)
      : ChildObject(linkage.device()), linkage_(&linkage), name_(std::move(name)), index_(index) {}
  ClassInstance(ClassLinkage& linkage, shader::BoundInstance created)
      : ChildObject(linkage.device()), linkage_(&linkage), created_(std::move(created)) {}

  void GetClassLinkage(ID3D11ClassLinkage** output) override { linkage_.shareTo(output); }
  void GetDesc(D3D11_CLASS_INSTANCE_DESC* desc) override;
  void GetInstanceName(char* name, SIZE_T* length) override;
  void GetTypeName(char* name, SIZE_T* length) override;

  const ClassLinkage& linkage() const { return *linkage_; }

  /// The instance as the shader with these tables sees it. Throws Error if no shader declares it.
  shader::BoundInstance resolve(const shader::Linkage& tables) const;

 private:
  Held<ClassLinkage> linkage_;
  std::string name_;
  UINT index_ = 0;
  std::optional<shader::BoundInstance> created_;
};

}  // namespace weft::d3d11
