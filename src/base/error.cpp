#include "base/error.h"

#include <cstdio>

namespace weft {

void throwError(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

void failNotImplemented(std::string_view feature) {
  fail(ErrorCode::NotImplemented, "Weft does not implement {}.", feature);
}

void report(std::string_view context, std::string_view message) noexcept {
  std::fprintf(stderr, "weft: %.*s: %.*s\n", static_cast<int>(context.size()), context.data(),
               static_cast<int>(message.size()), message.data());
}

}  // namespace weft
