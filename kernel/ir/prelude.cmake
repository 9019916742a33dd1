# Joins the headers of the operations, and those of SIMDe, into one text, so that native code needs only a compiler.
# It becomes a C array, packed with gzip. The build runs this as a script, with KERNEL and SIMDE set to their folders.

# Appends a header to prelude.h, after those that it includes.
function(join header)
  file(REAL_PATH ${header} header)
  get_property(is_joined GLOBAL PROPERTY ${header})
  if(is_joined)
    return()
  endif()
  set_property(GLOBAL PROPERTY ${header} TRUE)
  file(READ ${header} text)
  set(include_line "# *include +(\"[^\"\n]+\"|<(bale|simde)/[^>\n]+>)")
  string(REGEX MATCHALL "${include_line}" lines "${text}")
  get_filename_component(folder ${header} DIRECTORY)
  foreach(line ${lines})
    string(REGEX REPLACE "^.*[\"<](.+).$" "\\1" name "${line}")
    foreach(root ${folder} ${KERNEL} ${KERNEL}/include ${SIMDE})
      if(EXISTS ${root}/${name})
        join(${root}/${name})
        break()
      endif()
    endforeach()
  endforeach()
  string(REGEX REPLACE "${include_line}" "" text "${text}")
  file(APPEND prelude.h "${text}")
endfunction()

file(WRITE prelude.h "")
join(${SIMDE}/simde/x86/fma.h)
file(APPEND prelude.h "#if BALE_VECTOR_BITS >= 256\n")
join(${SIMDE}/simde/x86/avx2.h)
file(APPEND prelude.h "#endif\n#if BALE_VECTOR_BITS == 512\n")
join(${SIMDE}/simde/x86/avx512.h)
file(APPEND prelude.h "#endif\n")
join(${KERNEL}/ir/region.h)

file(SHA256 prelude.h hash)
file(ARCHIVE_CREATE OUTPUT prelude.gz PATHS prelude.h FORMAT raw COMPRESSION GZip)
file(READ prelude.gz bytes HEX)
string(SUBSTRING ${bytes} 16 -1 bytes) # without the time, so that builds are alike
string(REGEX REPLACE ".." "0x\\0," bytes 1f8b080000000000${bytes})
file(WRITE prelude.c "#include <stddef.h>\n"
     "const unsigned char bale_prelude[] = {${bytes}};\n"
     "const size_t bale_prelude_size = sizeof bale_prelude;\n"
     "const char bale_prelude_hash[] = \"${hash}\";\n")
