// ID3DBlob, and the calls that only make, read or write one.
#include "api/d3dcompiler/blob.h"

#include <d3dcompiler.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "api/com/guard.h"
#include "api/com/object.h"
#include "base/error.h"
#include "base/file.h"
#include "hlsl/file_includes.h"

namespace weft::d3dcompiler {
namespace {

constexpr HRESULT kFileExists = static_cast<HRESULT>(0x80070050);

class Blob final : public com::Object<ID3DBlob> {
 public:
  explicit Blob(size_t size) : bytes_(size) {}

  void* GetBufferPointer() override { return bytes_.data(); }
  SIZE_T GetBufferSize() override { return bytes_.size(); }

 private:
  std::vector<uint8_t> bytes_;
};

HRESULT writeFile(ID3DBlob& blob, const std::string& path, bool overwrite) {
  try {
    writeFileAtomically(path, {static_cast<const std::byte*>(blob.GetBufferPointer()), blob.GetBufferSize()},
                        overwrite);
    return S_OK;
  } catch (const FileError& error) {
    report("D3DWriteBlobToFile", error.what());
    return error.cause() == EEXIST ? kFileExists : error.cause() == ENOENT ? kFileNotFound : E_FAIL;
  }
}

}  // namespace

ID3DBlob* makeBlob(const void* data, size_t size) {
  com::ComPtr<Blob> blob = com::make<Blob>(size);
  std::copy_n(static_cast<const uint8_t*>(data), size, static_cast<uint8_t*>(blob->GetBufferPointer()));
  return blob.Detach();
}

ID3DBlob* makeTextBlob(const std::string& text) { return makeBlob(text.c_str(), text.size() + 1); }

std::span<const uint8_t> bytesOf(const void* data, size_t size) {
  if (!data) failInvalid("The data pointer is null.");
  return {static_cast<const uint8_t*>(data), size};
}

WEFT_EXPORT HRESULT D3DCreateBlob(SIZE_T size, ID3DBlob** blob) {
  com::clearOutput(blob);
  return guardBytecode("D3DCreateBlob", [&] {
    if (!blob) failInvalid("The pointer that receives the blob is null.");
    if (size > std::vector<uint8_t>().max_size()) throw std::bad_alloc();
    *blob = com::make<Blob>(size).Detach();
  });
}

WEFT_EXPORT HRESULT D3DReadFileToBlob(const WCHAR* name, ID3DBlob** contents) {
  com::clearOutput(contents);
  return com::guard("D3DReadFileToBlob", [&] {
    const std::optional<hlsl::SourceFile> file = hlsl::readFile(narrowPath(name));
    if (!file) {
      report("D3DReadFileToBlob", fmt::format("Cannot read '{}'.", narrowPath(name)));
      return kFileNotFound;
    }
    if (!contents) failInvalid("The pointer that receives the blob is null.");
    *contents = makeBlob(file->bytes.data(), file->bytes.size());
    return S_OK;
  });
}

WEFT_EXPORT HRESULT D3DWriteBlobToFile(ID3DBlob* blob, const WCHAR* name, WINBOOL overwrite) {
  return com::guard("D3DWriteBlobToFile", [&] {
    if (!blob) failInvalid("The blob is null.");
    return writeFile(*blob, narrowPath(name), overwrite != 0);
  });
}

}  // namespace weft::d3dcompiler
