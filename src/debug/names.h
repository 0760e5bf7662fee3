// Debug names, kept beside the objects so that they cost nothing while nobody wants them. All is thread-safe.
#pragma once

#include <string>
#include <string_view>

namespace weft::debug {

/// From now on setName() has an effect. It has one from the start under the inspector.
void keepNames();
bool namesAreKept();

/// `object` is the address of a core::Resource, ShaderView, UnorderedView, Sampler, Shader or Pipeline, as
/// that type, or of any other object. An empty name removes the entry.
void setName(const void* object, std::string_view name);
/// For the object's destructor: its address may be used again.
void forgetName(const void* object) noexcept;

/// Empty if it has none.
std::string nameOf(const void* object);
/// "texture 'Bricks'", or "unnamed texture". Control characters become '?'.
std::string named(std::string_view kind, const void* object);
std::string withName(std::string_view kind, std::string name);

}  // namespace weft::debug
