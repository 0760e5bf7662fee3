find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
weft_folder(base LINK weft_library_prefix fmt::fmt Threads::Threads PkgConfig::XXHASH)
