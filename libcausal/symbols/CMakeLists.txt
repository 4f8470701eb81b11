causal_layer(USES libcausal/process libcausal/profile libcausal/unwind
             LINKS PkgConfig::LIBDW PkgConfig::CAPSTONE PkgConfig::DECOMPRESSORS
             Iberty::demangle Threads::Threads)

add_library(elf_reader STATIC elf_readers/${CAUSAL_ELF_READER}.cpp)
target_link_libraries(elf_reader PRIVATE causal_settings PkgConfig::ELF_READER)
target_link_libraries(libcausal_symbols PRIVATE elf_reader)
