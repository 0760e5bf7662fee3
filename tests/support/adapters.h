// Which adapters a test runs on. Started with WEFT_ADAPTER=gpu, a test program tests the GPU adapter.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace weft::test {

enum class Adapter : uint8_t { Reference, Cpu, Gpu };
std::ostream& operator<<(std::ostream& stream, Adapter adapter);

/// The value of WEFT_ADAPTER that chooses it.
const char* settingOf(Adapter adapter);

/// Whether this run tests the GPU adapter.
bool testsGpu();
/// The GPU adapter if this run tests it, and otherwise `usual`.
Adapter gpuOr(Adapter usual);
/// The GPU adapter alone if this run tests it, and otherwise the other two.
std::vector<Adapter> testedAdapters();

/// Whether this run tests the GPU adapter, and its driver is Mesa's lavapipe.
bool onLavapipe();
/// Whether it tests the GPU adapter with any other driver.
bool onCard();

/// Sets an environment variable, or unsets it for null, until the end of the scope.
class Variable {
 public:
  Variable(const char* name, const char* value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace weft::test
