// One program, so that nvcc runs once.
#include "topics.h"

#include "copies.cuh"
#include "devices.cuh"
#include "faults.cuh"
#include "findings.cuh"
#include "graphs.cuh"
#include "launches.cuh"
#include "memory.cuh"
#include "several_gpus.cuh"
#include "streams.cuh"
#include "textures.cuh"

static const Topic *topics;

Topic::Topic(const char *name, void (*run)()) : name(name), run(run), next(topics) {
    topics = this;
}

int main(int argc, char **argv) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const Topic *topic = topics; topic; topic = topic->next) {
        if (argc < 2) {
            puts(topic->name);
        } else if (strcmp(argv[1], topic->name) == 0) {
            topic->run();
            return 0;
        }
    }
    return argc < 2 ? 0 : 3;
}
