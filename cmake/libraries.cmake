# liblocum, and libtensorflowlite_c, which is all of liblocum plus the TFLite C API.

file(GLOB_RECURSE locum_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
set(compat_sources ${locum_sources})
list(FILTER compat_sources INCLUDE REGEX "/src/compat/")
list(FILTER locum_sources EXCLUDE REGEX "/src/compat/")
include(cmake/selection.cmake)

# These translate models and call drivers, but compute nothing, so size counts for more than speed.
set(translators ${locum_sources})
list(FILTER translators INCLUDE REGEX
  "/src/(model/lower|bundle|metadata|backends/(nnapi|coreml|xnnpack|foreign|gpu))/")
list(FILTER translators EXCLUDE REGEX "/(archive|constants|rearrange|run|tensors)\\.c$")
if(NOT MSVC)
  set_source_files_properties(${translators} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
endif()

function(locum_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${name} PRIVATE $<$<BOOL:${WIN32}>:LOCUM_COMPILE_LIBRARY>)
endfunction()

function(locum_library name kind)
  add_library(${name} ${kind} ${ARGN})
  add_library(locum::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE ${locum_system_libraries})
  if(kind STREQUAL SHARED AND WIN32)
    locum_dll(${name})
  elseif(kind STREQUAL SHARED AND NOT APPLE)
    # Calls inside the library stay inside it, even beside a real TFLite in the same process.
    target_link_options(${name} PRIVATE
      LINKER:--gc-sections LINKER:-Bsymbolic-functions LINKER:-z,max-page-size=16384)
  endif()
endfunction()

locum_objects(locum_core ${locum_sources})
locum_objects(locum_compat ${compat_sources})
set(all_objects $<TARGET_OBJECTS:locum_core> $<TARGET_OBJECTS:locum_compat>)

locum_library(locum SHARED $<TARGET_OBJECTS:locum_core>)
locum_library(tensorflowlite_c SHARED ${all_objects})
locum_library(locum_static STATIC ${all_objects})
foreach(name tensorflowlite_c locum_static)
  target_include_directories(${name} INTERFACE $<INSTALL_INTERFACE:${tflite_includedir}>)
endforeach()
if(NOT APPLE AND NOT WIN32)
  # Programs that were linked against Google's library ask for its symbol version.
  target_link_options(tensorflowlite_c PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/tensorflowlite_c.map)
endif()
set_target_properties(locum PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT WIN32) # where locum.lib is the import library
  set_target_properties(locum_static PROPERTIES OUTPUT_NAME locum)
endif()
