static void describe_graph(cudaGraph_t graph) {
    cudaGraphNode_t nodes[16];
    size_t count = 16, roots = 0, edges = 0;
    DO(cudaGraphGetNodes(graph, nodes, &count));
    DO(cudaGraphGetRootNodes(graph, nullptr, &roots));
    DO(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    printf("%zu roots, %zu edges, types", roots, edges);
    for (size_t i = 0; i < count; i++) {
        cudaGraphNodeType type;
        DO(cudaGraphNodeGetType(nodes[i], &type));
        printf(" %d", type);
    }
    puts("");
}

static int run_graph(cudaGraphExec_t exec, int *number) {
    DO(cudaMemset(number, 0, sizeof *number));
    DO(cudaGraphLaunch(exec, nullptr));
    return fetch(number);
}

struct AppendNode {
    int *number, digit;
    void *arguments[2] = {&number, &digit};
    cudaKernelNodeParams params{(void *)append, dim3(1), dim3(1), 0, arguments, nullptr};
    AppendNode(int *number, int digit) : number(number), digit(digit) {}
    cudaKernelNodeParams *get() {
        return &params;
    }
};

TOPIC(graph_building) {
    int *number = zeros(4);
    cudaGraph_t graph, clone, outer;
    cudaGraphNode_t first, second, third, found, node;
    cudaGraphExec_t exec;
    DO(cudaGraphCreate(&graph, 0));
    DO(cudaGraphAddKernelNode(&second, graph, nullptr, 0, AppendNode(number, 2).get()));
    DO(cudaGraphAddKernelNode(&first, graph, nullptr, 0, AppendNode(number, 1).get()));
    DO(cudaGraphAddKernelNode(&third, graph, &second, 1, AppendNode(number, 3).get()));
    SHOW(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &first, &first, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &third, &first, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphRemoveDependencies(graph, &third, &first, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &third, &first, nullptr, 1));
    describe_graph(graph);
    SHOW(cudaGraphInstantiate(&exec, graph));
    VALUE(run_graph(exec, number));

    DO(cudaGraphKernelNodeSetParams(second, AppendNode(number, 7).get()));
    VALUE(run_graph(exec, number));
    cudaKernelNodeParams params;
    DO(cudaGraphKernelNodeGetParams(second, &params));
    VALUE(*static_cast<int *>(params.kernelParams[1]));
    cudaGraphExecUpdateResultInfo update;
    SHOW(cudaGraphExecUpdate(exec, graph, &update));
    VALUE(run_graph(exec, number));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, third, AppendNode(number, 9).get()));
    SHOW(cudaGraphNodeSetEnabled(exec, first, 0));
    VALUE(run_graph(exec, number));
    cudaMemsetParams fill{number, 0, 0x00010002, 4, 1, 1};
    SHOW(cudaGraphMemsetNodeSetParams(first, &fill));

    DO(cudaGraphClone(&clone, graph));
    DO(cudaGraphNodeFindInClone(&found, third, clone));
    SHOW(cudaGraphAddEmptyNode(&node, graph, &found, 1));
    DO(cudaGraphDestroyNode(found));
    SHOW(cudaGraphExecUpdate(exec, clone, &update));
    VALUE(update.result);
    SHOW(cudaGraphExecDestroy(exec));

    int result = 0;
    cudaHostNodeParams host{[](void *data) { ++*static_cast<int *>(data); }, &result};
    DO(cudaGraphCreate(&outer, 0));
    DO(cudaGraphAddMemsetNode(&node, outer, nullptr, 0, &fill));
    DO(cudaGraphAddChildGraphNode(&first, outer, &node, 1, clone));
    DO(cudaGraphAddMemcpyNode1D(&second, outer, &first, 1, &result, number, 4, cudaMemcpyDeviceToHost));
    DO(cudaGraphAddHostNode(&third, outer, &second, 1, &host));
    describe_graph(outer);
    DO(cudaGraphInstantiate(&exec, outer));
    DO(cudaGraphDestroy(outer));
    DO(cudaGraphDestroy(clone));
    DO(cudaGraphLaunch(exec, nullptr));
    DO(cudaDeviceSynchronize());
    VALUE(result);
    AppendNode wide(number, 1);
    wide.params.blockDim = dim3(2000);
    SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &wide.params));
}

TOPIC(graph_capture) {
    int *number = zeros(2);
    cudaStream_t a = new_stream(), b = new_stream();
    cudaEvent_t fork = new_event(), join = new_event();
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamCaptureStatus status;
    DO(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, a>>>(number, 1);
    DO(cudaEventRecord(fork, a));
    DO(cudaStreamWaitEvent(b, fork));
    DO(cudaMemsetAsync(number + 1, 1, 4, b));
    append<<<1, 1, 0, a>>>(number, 2);
    DO(cudaEventRecord(join, b));
    DO(cudaStreamWaitEvent(a, join));
    size_t dependencies = 0;
    DO(cudaStreamGetCaptureInfo(a, &status, nullptr, nullptr, nullptr, nullptr, &dependencies));
    VALUE(dependencies);
    append<<<1, 1, 0, a>>>(number, 3);
    DO(cudaStreamIsCapturing(b, &status));
    VALUE(status);
    SHOW(cudaStreamEndCapture(a, &graph));
    describe_graph(graph);
    VALUE(fetch(number));
    DO(cudaGraphInstantiate(&exec, graph));
    VALUE(run_graph(exec, number));
    VALUE(fetch(number + 1));

    auto begin = [&](cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) { DO(cudaStreamBeginCapture(a, mode)); };
    auto end = [&] { return cudaStreamEndCapture(a, &graph); };
    int *other;
    SHOW(end());
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    begin();
    SHOW(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    SHOW(end());
    begin();
    SHOW(cudaStreamSynchronize(a));
    SHOW_LAUNCH(append<<<1, 1, 0, a>>>(number, 1));
    DO(cudaStreamIsCapturing(a, &status));
    VALUE(status);
    SHOW(end());
    VALUE(graph == nullptr);
    begin();
    SHOW(cudaMalloc(&other, 4));
    SHOW(end());
    begin(cudaStreamCaptureModeRelaxed);
    SHOW(cudaMalloc(&other, 4));
    SHOW(end());
    begin(cudaStreamCaptureModeRelaxed);
    SHOW(cudaDeviceSynchronize());
    SHOW(end());
    begin();
    SHOW(cudaMemcpy(number, number + 1, 4, cudaMemcpyDefault));
    SHOW(end());
    begin();
    DO(cudaEventRecord(fork, a));
    SHOW(cudaEventQuery(fork));
    SHOW(end());
    begin();
    DO(cudaEventRecord(fork, a));
    DO(cudaStreamWaitEvent(b, fork));
    append<<<1, 1, 0, b>>>(number, 1);
    SHOW(end());
    begin();
    DO(cudaEventRecord(fork, a));
    DO(cudaStreamWaitEvent(b, fork));
    SHOW(cudaStreamEndCapture(b, &graph));
    SHOW(end());
}

TOPIC(graph_memory) {
    int *number = zeros(1), *scratch;
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    for (bool frees : {true, false}) {
        DO(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        DO(cudaMallocAsync(&scratch, 4, stream));
        DO(cudaMemsetAsync(scratch, 0, 4, stream));
        append<<<1, 1, 0, stream>>>(scratch, 8);
        DO(cudaMemcpyAsync(number, scratch, 4, cudaMemcpyDeviceToDevice, stream));
        if (frees)
            DO(cudaFreeAsync(scratch, stream));
        DO(cudaStreamEndCapture(stream, &graph));
        describe_graph(graph);
        DO(cudaGraphInstantiate(&exec, graph));
        VALUE(run_graph(exec, number));
        SHOW(cudaGraphLaunch(exec, stream));
        DO(cudaDeviceSynchronize());
    }
    VALUE(fetch(scratch));
    SHOW(cudaFree(scratch));
    VALUE(run_graph(exec, number));
}

__global__ void repeat_below(cudaGraphConditionalHandle handle, int *number, int limit) {
    *number = *number * 10 + 1;
    cudaGraphSetConditional(handle, *number < limit);
}

TOPIC(graph_conditions) {
    int *number = zeros(1);
    cudaStream_t stream = new_stream();
    struct Case {
        cudaGraphConditionalNodeType type;
        unsigned bodies, value;
    };
    for (Case c : {Case{cudaGraphCondTypeIf, 1, 0}, Case{cudaGraphCondTypeIf, 2, 5}, Case{cudaGraphCondTypeIf, 2, 0},
                   Case{cudaGraphCondTypeSwitch, 3, 2}, Case{cudaGraphCondTypeSwitch, 3, 3},
                   Case{cudaGraphCondTypeWhile, 1, 1}}) {
        cudaGraph_t graph;
        cudaGraphNode_t node;
        cudaGraphExec_t exec;
        cudaGraphNodeParams params{cudaGraphNodeTypeConditional};
        DO(cudaGraphCreate(&graph, 0));
        DO(cudaGraphConditionalHandleCreate(&params.conditional.handle, graph, c.value, cudaGraphCondAssignDefault));
        params.conditional.type = c.type;
        params.conditional.size = c.bodies;
        DO(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &params));
        for (unsigned i = 0; i < c.bodies; i++) {
            DO(cudaStreamBeginCaptureToGraph(stream, params.conditional.phGraph_out[i], nullptr, nullptr, 0,
                                             cudaStreamCaptureModeGlobal));
            if (c.type == cudaGraphCondTypeWhile)
                repeat_below<<<1, 1, 0, stream>>>(params.conditional.handle, number, 1000);
            else
                append<<<1, 1, 0, stream>>>(number, 1 + i);
            DO(cudaStreamEndCapture(stream, nullptr));
        }
        DO(cudaGraphInstantiate(&exec, graph));
        VALUE(run_graph(exec, number));
        VALUE(run_graph(exec, number));
    }
}
