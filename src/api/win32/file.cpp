// Win32's file calls. Names are found as base/file.h finds them, whatever their slashes and letter case.
#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "api/win32/call.h"
#include "base/descriptor.h"
#include "platform/event.h"

namespace weft::win32 {
namespace {

constexpr mode_t kReadAndWrite = 0666;
constexpr int64_t kBlockBytes = 512;

struct File final : platform::KernelObject {
  /// If it fails, the descriptor is negative and errno says why.
  File(const std::string& path, int flags)
      : descriptor(::open(path.c_str(), flags | O_CLOEXEC, kReadAndWrite)) {}
  Descriptor descriptor;
};

DWORD toError(int cause) {
  switch (cause) {
    case ENOENT: return ERROR_FILE_NOT_FOUND;
    case ENOTDIR: return ERROR_PATH_NOT_FOUND;
    case EEXIST: return ERROR_FILE_EXISTS;
    case EMFILE: return ERROR_TOO_MANY_OPEN_FILES;
    case ENOMEM: return ERROR_NOT_ENOUGH_MEMORY;
    case EDQUOT:
    case ENOSPC: return ERROR_DISK_FULL;
    case EFAULT:
    case EINVAL: return ERROR_INVALID_PARAMETER;
    case EBADF:
    case EACCES:
    case EISDIR:
    case EPERM:
    case EROFS: return ERROR_ACCESS_DENIED;
    default: return ERROR_GEN_FAILURE;
  }
}

/// Why `path` could not be reached. Unlike POSIX, Windows tells a missing folder from a missing file.
DWORD pathError(const std::string& path, int cause) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const bool lacksFolder = cause == ENOENT && !folder.empty() && ::access(folder.c_str(), F_OK) != 0;
  return lacksFolder ? ERROR_PATH_NOT_FOUND : toError(cause);
}

std::string locate(const char* path) {
  if (!path) failInvalid("The file name is null.");
  return findFile(path);
}

std::string locate(const wchar_t* path) { return findFile(narrowPath(path)); }

int openFlags(DWORD access, DWORD disposition) {
  const int mode = !(access & GENERIC_WRITE) ? O_RDONLY : access & GENERIC_READ ? O_RDWR : O_WRONLY;
  switch (disposition) {
    case CREATE_NEW: return mode | O_CREAT | O_EXCL;
    case CREATE_ALWAYS: return mode | O_CREAT | O_TRUNC;
    case OPEN_EXISTING: return mode;
    case OPEN_ALWAYS: return mode | O_CREAT;
    case TRUNCATE_EXISTING:
      if (mode == O_RDONLY) failInvalid("TRUNCATE_EXISTING needs the access GENERIC_WRITE.");
      return mode | O_TRUNC;
    default:
      failInvalid("The disposition is {}; it must be from CREATE_NEW, 1, to TRUNCATE_EXISTING, 5.",
                  disposition);
  }
}

template <typename Char>
HANDLE createFile(const Char* name, DWORD access, DWORD disposition, DWORD flags) {
  const auto body = [&] {
    if (flags & FILE_FLAG_OVERLAPPED) failNotImplemented("overlapped input and output");
    const std::string path = locate(name);
    const int mode = openFlags(access, disposition);
    const bool existed = ::access(path.c_str(), F_OK) == 0;
    const auto file = std::make_shared<File>(path, mode);
    const int number = file->descriptor.get();
    if (number < 0) return refuse(pathError(path, errno), INVALID_HANDLE_VALUE);
    struct stat status{};
    if (::fstat(number, &status) != 0 || S_ISDIR(status.st_mode))
      return refuse(ERROR_ACCESS_DENIED, INVALID_HANDLE_VALUE);
    SetLastError(existed && (mode & O_CREAT) ? ERROR_ALREADY_EXISTS : ERROR_SUCCESS);
    return platform::openHandle(file);
  };
  return call("CreateFile", body, INVALID_HANDLE_VALUE);
}

template <typename Char>
DWORD fileAttributes(const Char* name) {
  const auto body = [&]() -> DWORD {
    const std::string path = locate(name);
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return refuse(pathError(path, errno), INVALID_FILE_ATTRIBUTES);
    if (S_ISDIR(status.st_mode)) return FILE_ATTRIBUTE_DIRECTORY;
    return status.st_mode & S_IWUSR ? FILE_ATTRIBUTE_NORMAL : FILE_ATTRIBUTE_READONLY;
  };
  return call("GetFileAttributes", body, INVALID_FILE_ATTRIBUTES);
}

/// Runs `body` on the file's descriptor.
template <typename Body>
BOOL withFile(const char* name, HANDLE handle, const Body& body) {
  return call(name, [&]() -> BOOL {
    const auto file = std::dynamic_pointer_cast<File>(platform::findObject(handle));
    return file ? body(file->descriptor.get()) : refuse(ERROR_INVALID_HANDLE);
  });
}

/// Repeats `step`, which is read() or write(), until all is moved or the file ends.
template <typename Byte, typename Step>
BOOL transfer(const char* name, HANDLE handle, Byte* bytes, DWORD size, DWORD* done, LPOVERLAPPED overlapped,
              Step step) {
  if (done) *done = 0;
  return withFile(name, handle, [&](int descriptor) {
    if (overlapped) failNotImplemented("overlapped input and output");
    for (DWORD moved = 0; moved < size;) {
      const ssize_t count = step(descriptor, bytes + moved, size - moved);
      if (count == 0) break;
      if (count < 0 && errno != EINTR) return refuse(toError(errno));
      if (count > 0) moved += count;
      if (done) *done = moved;
    }
    return TRUE;
  });
}

}  // namespace

WEFT_EXPORT HANDLE CreateFileA(LPCSTR path, DWORD access, DWORD, LPSECURITY_ATTRIBUTES, DWORD disposition,
                               DWORD flags, HANDLE) {
  return createFile(path, access, disposition, flags);
}

WEFT_EXPORT HANDLE CreateFileW(LPCWSTR path, DWORD access, DWORD, LPSECURITY_ATTRIBUTES, DWORD disposition,
                               DWORD flags, HANDLE) {
  return createFile(path, access, disposition, flags);
}

WEFT_EXPORT HANDLE CreateFile2(LPCWSTR path, DWORD access, DWORD, DWORD disposition,
                               LPCREATEFILE2_EXTENDED_PARAMETERS parameters) {
  return createFile(path, access, disposition, parameters ? parameters->dwFileFlags : 0);
}

WEFT_EXPORT DWORD GetFileAttributesA(LPCSTR path) { return fileAttributes(path); }
WEFT_EXPORT DWORD GetFileAttributesW(LPCWSTR path) { return fileAttributes(path); }

WEFT_EXPORT BOOL ReadFile(HANDLE file, LPVOID buffer, DWORD size, LPDWORD done, LPOVERLAPPED overlapped) {
  const auto step = [](int descriptor, void* bytes, size_t count) {
    return ::read(descriptor, bytes, count);
  };
  return transfer(__func__, file, static_cast<std::byte*>(buffer), size, done, overlapped, step);
}

WEFT_EXPORT BOOL WriteFile(HANDLE file, LPCVOID buffer, DWORD size, LPDWORD done, LPOVERLAPPED overlapped) {
  const auto step = [](int descriptor, const void* bytes, size_t count) {
    return ::write(descriptor, bytes, count);
  };
  return transfer(__func__, file, static_cast<const std::byte*>(buffer), size, done, overlapped, step);
}

WEFT_EXPORT BOOL SetFilePointerEx(HANDLE file, LARGE_INTEGER distance, PLARGE_INTEGER position,
                                  DWORD origin) {
  static_assert(FILE_BEGIN == SEEK_SET && FILE_CURRENT == SEEK_CUR && FILE_END == SEEK_END);
  return withFile(__func__, file, [&](int descriptor) {
    if (origin > FILE_END)
      failInvalid("The origin is {}; it must be FILE_BEGIN, FILE_CURRENT or FILE_END.", origin);
    const off_t offset = ::lseek(descriptor, distance.QuadPart, origin);
    if (offset < 0) return refuse(errno == EINVAL ? ERROR_NEGATIVE_SEEK : toError(errno));
    if (position) position->QuadPart = offset;
    return TRUE;
  });
}

WEFT_EXPORT BOOL GetFileInformationByHandleEx(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, LPVOID information,
                                              DWORD size) {
  return withFile(__func__, file, [&](int descriptor) {
    if (kind != FileStandardInfo) failNotImplemented("file information other than FileStandardInfo");
    if (!information || size < sizeof(FILE_STANDARD_INFO)) return refuse(ERROR_INSUFFICIENT_BUFFER);
    struct stat status{};
    if (::fstat(descriptor, &status) != 0) return refuse(toError(errno));
    auto& standard = *static_cast<FILE_STANDARD_INFO*>(information);
    standard = {};
    standard.AllocationSize.QuadPart = status.st_blocks * kBlockBytes;
    standard.EndOfFile.QuadPart = status.st_size;
    standard.NumberOfLinks = status.st_nlink;
    return TRUE;
  });
}

WEFT_EXPORT BOOL GetFileSizeEx(HANDLE file, PLARGE_INTEGER size) {
  if (!size) return refuse(ERROR_INVALID_PARAMETER);
  FILE_STANDARD_INFO information{};
  if (!GetFileInformationByHandleEx(file, FileStandardInfo, &information, sizeof(information))) return FALSE;
  *size = information.EndOfFile;
  return TRUE;
}

WEFT_EXPORT DWORD GetFileSize(HANDLE file, LPDWORD high) {
  LARGE_INTEGER size{};
  if (!GetFileSizeEx(file, &size)) return INVALID_FILE_SIZE;
  if (high) *high = size.HighPart;
  return size.LowPart;
}

}  // namespace weft::win32
