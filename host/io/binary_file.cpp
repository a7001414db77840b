#include "host/io/binary_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace berm {

BinaryFile::BinaryFile(const std::filesystem::path& path, Mode mode, std::filesystem::path name)
    : name_(std::move(name)),
      descriptor_(open(path.c_str(),
                       O_CLOEXEC | (mode == Mode::read ? O_RDONLY : O_RDWR | O_CREAT | O_TRUNC),
                       DEFFILEMODE)) {
  if (descriptor_ < 0) fail(mode == Mode::read ? "read" : "write", errno);
}

BinaryFile::~BinaryFile() { close(descriptor_); }

std::uint64_t BinaryFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read", errno);
  return status.st_size;
}

bool BinaryFile::is_only_at(const std::filesystem::path& path) const {
  struct stat own {};
  struct stat named {};
  return fstat(descriptor_, &own) == 0 && lstat(path.c_str(), &named) == 0 && own.st_nlink == 1 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

void BinaryFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("read", count == 0 ? ENODATA : errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void BinaryFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("write", count == 0 ? ENOSPC : errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void BinaryFile::resize(std::uint64_t bytes) const {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail("write", errno);
}

void BinaryFile::flush() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write", errno);
}

void BinaryFile::fail(const char* verb, int cause) const {
  throw std::system_error(cause, std::generic_category(),
                          std::string("Cannot ") + verb + " " + name_.string());
}

void flush_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace berm
