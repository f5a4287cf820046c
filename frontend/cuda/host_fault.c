#include "frontend/cuda/host_fault.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/complaint.h"
#include "frontend/cuda/transfer.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#define LOCK_PATIENCE_SECONDS 1.0

static struct sigaction earlier_action;

static uintptr_t interrupted_instruction(const ucontext_t *context) {
#if defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#endif
}

static Finding *diagnose(Findings *findings, u64 address) {
    const Allocation *near = allocation_near(address);
    Finding *finding = NULL;
    if (transfer_is_under_way()) {
        finding =
            findings_add(findings, FINDING_INVALID_CALL, "a copy reaches the bad host address 0x%" PRIx64, address);
        finding->hint = must_strdup("Check the copy's host pointer, and its size in bytes.");
    } else if (is_device_address(address)) {
        finding = findings_add(findings, FINDING_HOST_ACCESS, "host code dereferences the device pointer 0x%" PRIx64,
                               address);
        finding->hint = must_strdup("Copy the data with cudaMemcpy, or allocate it with cudaMallocManaged.");
        finding->address = address;
    } else if (near && near->freed && address - near->address < near->size) {
        finding = findings_add(findings, FINDING_USE_AFTER_FREE, "host code uses %s memory that has been freed",
                               near->kind == MEMORY_MANAGED ? "managed" : "pinned");
        finding->address = address;
    }
    return finding;
}

/* Not safe for every signal, but this one comes from the thread's own access, and the process is about to die. */
static void on_fault(int number, siginfo_t *info, void *context) {
    sigaction(number, &earlier_action, NULL); /* it takes the fault when the access is tried again */
    if (info->si_code <= 0) {                 /* sent by kill */
        raise(number);
        return;
    }
    bool locked = !current_call && driver_lock_within(LOCK_PATIENCE_SECONDS);
    Findings findings = {0};
    Finding *finding = diagnose(&findings, (uintptr_t)info->si_addr);
    if (finding) {
        Backtrace trace;
        backtrace_capture_interrupted(&trace, interrupted_instruction(context));
        finding_add_host_line(finding, &trace, "crashes");
        finding_add_history(finding);
        session_add_findings(driver.session, NULL, &findings);
    }
    if (locked)
        driver_unlock();
}

void host_faults_explain(void) {
    /* This fails under a limit on address space. The range then still faults, unless the program maps it itself. */
    (void)mmap(as_pointer(DEFAULT_DEVICE_BASE), DEFAULT_DEVICE_SPAN, PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &earlier_action);
}
