// Reading and writing files, for the calls of every header.
#pragma once

#include "api/tex/bridge.h"
#include "image/files/files.h"

namespace weft::tex {

/// A file as a caller gives it: by name or in memory. A fault in its content is a ResultError.
class Input {
 public:
  Input(const wchar_t* path) : path_(path), named_(true) {}
  Input(const void* data, size_t size) : bytes_(static_cast<const std::byte*>(data), data ? size : 0) {}

  image::Texture load(const image::LoadOptions& options) const;
  image::TextureInfo describe(const image::LoadOptions& options) const;

 private:
  template <typename Read>
  auto checked(const Read& read) const;

  const wchar_t* path_ = nullptr;
  bool named_ = false;
  std::span<const std::byte> bytes_;
};

/// Where a caller wants a file: under a name or in a blob.
class Output {
 public:
  Output(const wchar_t* path) : path_(path) {}
  Output(DirectX::Blob& blob) : blob_(&blob) {}

  void save(const image::Texture& texture, image::FileKind kind,
            const image::SaveOptions& options = {}) const;

 private:
  const wchar_t* path_ = nullptr;
  DirectX::Blob* blob_ = nullptr;
};

using SetProperties = std::function<void(IPropertyBag2*)>;

/// The body of SaveToWICFile and SaveToWICMemory.
void savePicture(const Source& source, DirectX::WIC_FLAGS flags, REFGUID container, const Output& output,
                 const GUID* pixelFormat, const SetProperties& setProperties);

}  // namespace weft::tex
