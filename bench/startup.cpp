// Times the two first-pixel programs from outside.
#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <sstream>
#include <system_error>

#include "child.h"
#include "first_pixel/first_pixel.h"
#include "studies.h"

namespace weft::bench {
namespace {

/// In steps of an 8-bit channel.
constexpr int kPixelTolerance = 4;

struct Launches {
  std::vector<double> toPixel;
  std::vector<double> toExit;
  std::vector<double> cpu;
  std::array<int, 3> pixel{};
};

void launch(const Setup& setup, const char* shader, Launches& launches) {
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe")
          .replace_filename(setup.side == Side::Llvmpipe ? "first-pixel-llvmpipe" : "first-pixel-weft");
  // The child notes the time, because a fork takes longer the more memory this process holds.
  Child child(setup, [&](int socket) {
    dup2(socket, STDOUT_FILENO);
    dprintf(socket, "%.3f ", milliseconds(CLOCK_MONOTONIC));
    execl(program.c_str(), program.c_str(), shader, nullptr);
    throw std::system_error(errno, std::generic_category(), "Cannot run " + program);
  });
  std::istringstream output(child.finish());
  const double end = milliseconds(CLOCK_MONOTONIC);
  double start = 0;
  double arrival = 0;
  if (!(output >> start >> arrival >> launches.pixel[0] >> launches.pixel[1] >> launches.pixel[2])) {
    throw std::runtime_error(fmt::format("{} reported no pixel.", program));
  }
  launches.toPixel.push_back(arrival - start);
  launches.toExit.push_back(end - start);
  launches.cpu.push_back(child.totalCpuTime());
}

using Sides = std::map<Side, Launches>;

void requireAgreement(const Sides& sides, const char* shader) {
  const auto& first = sides.begin()->second.pixel;
  const auto& last = sides.rbegin()->second.pixel;
  for (size_t i = 0; i < first.size(); ++i) {
    if (std::abs(first[i] - last[i]) <= kPixelTolerance) continue;
    throw std::runtime_error(
        fmt::format("With the shader {}, channel {} of the first pixel is {} but llvmpipe's is {}.", shader,
                    i, first[i], last[i]));
  }
}

std::vector<Cell> rowOf(const char* shader, const char* caches, const Sides& sides) {
  std::vector<Cell> row = {shader, caches};
  for (const auto times : {&Launches::toPixel, &Launches::toExit, &Launches::cpu}) {
    const auto medianOf = [&](Side side) {
      return sides.contains(side) ? median(sides.at(side).*times) : Figure();
    };
    const Figure weft = medianOf(Side::Direct3D11);
    const Figure llvmpipe = medianOf(Side::Llvmpipe);
    row.insert(row.end(), {weft, llvmpipe});
    if (times == &Launches::toPixel) row.emplace_back(quotient(llvmpipe, weft));
  }
  return row;
}

}  // namespace

Table measureStartup(const Options& options) {
  Table table{"Process start to first pixel, ms",
              {{"shader", "Shader"},
               {"caches", "Caches"},
               {"weft_ms", "Weft"},
               {"llvmpipe_ms", "llvmpipe"},
               {"ratio", "Ratio", 2},
               {"weft_exit_ms", "Weft, to exit"},
               {"llvmpipe_exit_ms", "llvmpipe, to exit"},
               {"weft_cpu_ms", "Weft, CPU"},
               {"llvmpipe_cpu_ms", "llvmpipe, CPU"}}};
  for (const first_pixel::Shader& shader : first_pixel::kShaders) {
    Sides empty;
    Sides warm;
    for (uint32_t round = 0; round < options.schedule.rounds; ++round) {
      for (Setup setup : options.rivals()) {
        const TemporaryFolder caches;
        setup.cacheFolder = caches.path();
        launch(setup, shader.name, empty[setup.side]);
        launch(setup, shader.name, warm[setup.side]);
      }
    }
    requireAgreement(empty, shader.name);
    requireAgreement(warm, shader.name);
    table.rows.push_back(rowOf(shader.name, "empty", empty));
    table.rows.push_back(rowOf(shader.name, "warm", warm));
  }
  return table;
}

}  // namespace weft::bench
