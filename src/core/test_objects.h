// Stand-ins for an adapter's objects, and matchers for errors, shared by this folder's tests.
#pragma once

#include <gmock/gmock.h>

#include "base/error.h"
#include "core/resource.h"

namespace weft::core {

/// A description with no memory behind it, which is all that validation reads.
class FakeResource : public Resource {
 public:
  explicit FakeResource(const ResourceDesc& desc) : Resource(desc) { validate(desc); }
  Texels map(uint32_t /*subresource*/) override { return {}; }
};

inline ResourceDesc bufferDesc(uint32_t bytes) { return {.width = bytes, .usage = {.shaderResource = true}}; }

inline ResourceDesc textureDesc(Format format, uint32_t width, uint32_t height, uint32_t mipLevels = 1,
                                ResourceUsage usage = {}) {
  return {.dimension = Dimension::Texture2D,
          .format = format,
          .width = width,
          .height = height,
          .mipLevels = mipLevels,
          .usage = usage};
}

/// The message of the Error that `call` throws, or an empty string.
template <typename Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace weft::core

#define EXPECT_REFUSED(statement, words) \
  EXPECT_THAT(weft::core::refusal([&] { statement; }), testing::HasSubstr(words))
