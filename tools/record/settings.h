/* How `gpusim record` speaks to the recorder in a program's processes: through the environment. */
#pragma once

#define RECORD_FOLDER_VARIABLE "GPUSIM_RECORD_FOLDER"
#define RECORD_KERNEL_VARIABLE "GPUSIM_RECORD_KERNEL"
#define RECORD_SKIP_VARIABLE "GPUSIM_RECORD_SKIP"
#define RECORD_COUNT_VARIABLE "GPUSIM_RECORD_COUNT"   /* 0 for no limit */
#define RECORD_ROOT_VARIABLE "GPUSIM_RECORD_ROOT"     /* source files inside this folder are named relative to it */
#define RECORD_STATUS_VARIABLE "GPUSIM_RECORD_STATUS" /* a file that the recorder creates, and writes any error to */
