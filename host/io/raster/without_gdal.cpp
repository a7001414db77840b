// What a build without GDAL answers when it is asked for a raster.
#include "berm/input_error.hpp"
#include "host/io/raster/binary_raster.hpp"
#include "host/io/raster/formats.hpp"
#include "host/io/raster/height_map.hpp"

namespace berm {

std::vector<std::string> terrain_extensions() { return {".asc", ".xyz"}; }

std::string gdal_version() { return {}; }

std::unique_ptr<HeightMap> open_height_map(const std::filesystem::path& /*file*/,
                                           const ImageScale& /*scale*/) {
  throw InputError(
      "cannot be read, since this berm was built without GDAL. Build with -DBERM_WITH_GDAL=ON, or "
      "use flat ground, size = [x, y].");
}

void write_binary_raster(const std::filesystem::path& file, const std::string& /*extension*/,
                         const RasterGrid& /*grid*/, const RowOfHeights& /*heights*/) {
  throw InputError(file.string() + ": this berm was built without GDAL. Write a .asc file.");
}

}  // namespace berm
