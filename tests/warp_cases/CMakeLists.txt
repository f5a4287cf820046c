add_library(warp_cases STATIC cases.c)
target_link_libraries(warp_cases PUBLIC gpusim_frontend)
target_link_libraries(warp_cases_test warp_cases)

if(TARGET cuda_driver)
  add_executable(record_warp_cases record.c)
  target_link_libraries(record_warp_cases warp_cases cuda_driver)
  target_link_options(record_warp_cases PRIVATE LINKER:--as-needed)
endif()
