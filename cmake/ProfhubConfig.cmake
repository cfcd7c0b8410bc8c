# find_package(Profhub) gives the library, Profhub::profhub, and profhub_fetch_profile().
include("${CMAKE_CURRENT_LIST_DIR}/ProfhubTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ProfhubFetch.cmake")
