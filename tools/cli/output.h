// What a command leaves behind: its files, its standard output and its exit status.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace weft::cli {

/// Throws if `path` is a folder, has no folder that can be written, or is one of the `inputs`.
void checkOutput(const std::string& path, std::span<const std::string> inputs);

/// Leaves the whole new file or what was there before, even if the user interrupts. Throws FileError.
void writeOutput(const std::string& path, std::span<const std::byte> bytes);

/// Runs a program's `work`, and returns its exit status. An exception, or standard output that could not be
/// written, becomes a message that starts with `name`, and a failure.
int runAndReport(const std::string& name, const std::function<int()>& work);

}  // namespace weft::cli
