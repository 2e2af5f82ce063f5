# Each folder includes only from the folders before it.
add_subdirectory(core)
add_subdirectory(hardware)
add_subdirectory(space)
add_subdirectory(search)
add_subdirectory(device)
add_subdirectory(store)
add_subdirectory(tune)
add_subdirectory(project)
