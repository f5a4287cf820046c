#pragma once

/* Keeps the host out of the device's addresses, and from now on explains a crash that comes from touching them. */
void host_faults_explain(void);
