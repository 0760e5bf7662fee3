// What the tests of weft-tex share.
#pragma once

#include <DirectXTex.h>
#include <gmock/gmock.h>

#include "support/renderer.h"

/// The call gives this result, and says these words on standard error.
#define EXPECT_FAILURE(call, result, words) \
  testing::internal::CaptureStderr();       \
  EXPECT_EQ(call, result);                  \
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr(words))

namespace weft::test {

using Octets = std::vector<uint8_t>;

constexpr DXGI_FORMAT kRgba = DXGI_FORMAT_R8G8B8A8_UNORM;

inline const DirectX::Image& top(const DirectX::ScratchImage& image) { return *image.GetImages(); }

inline Octets bytes(const DirectX::ScratchImage& image) {
  return {image.GetPixels(), image.GetPixels() + image.GetPixelsSize()};
}

inline DirectX::ScratchImage noise(const DirectX::TexMetadata& metadata) {
  DirectX::ScratchImage image;
  check(image.Initialize(metadata));
  for (size_t i = 0; i < image.GetPixelsSize(); ++i) image.GetPixels()[i] = i * 37 % 251;
  return image;
}

inline DirectX::Blob toDds(const DirectX::ScratchImage& image,
                           DirectX::DDS_FLAGS flags = DirectX::DDS_FLAGS_NONE) {
  DirectX::Blob blob;
  check(SaveToDDSMemory(image.GetImages(), image.GetImageCount(), image.GetMetadata(), flags, blob));
  return blob;
}

}  // namespace weft::test
