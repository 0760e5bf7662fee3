find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
weft_folder(base LINK fmt::fmt Threads::Threads PkgConfig::XXHASH)
