// Each thread sums one linked list. The kernel finds the nodes only through pointers in a struct and in memory.
#include "example.h"

struct Node {
    const Node *next;
    int value;
};

struct Lists {
    int count;
    const Node *const *heads;
};

__global__ void sum_lists(Lists lists, int *sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= lists.count)
        return;
    int sum = 0;
    for (const Node *node = lists.heads[i]; node; node = node->next)
        sum += node->value;
    sums[i] = sum;
}

int main() {
    const int list_count = 1000, node_count = 12000;
    std::vector<Node> nodes(node_count);
    std::vector<const Node *> heads(list_count);
    std::vector<int> expected(list_count), owners = random_values<int>(node_count, list_count);
    Node *device_nodes = device_zeros<Node>(node_count);
    for (int i = 0; i < node_count; i++) {
        nodes[i].next = heads[owners[i]];
        nodes[i].value = i % 10;
        heads[owners[i]] = device_nodes + i;
        expected[owners[i]] += i % 10;
    }
    check(cudaMemcpy(device_nodes, nodes.data(), node_count * sizeof(Node), cudaMemcpyHostToDevice));

    int *sums = device_zeros<int>(list_count);
    sum_lists<<<(list_count + 127) / 128, 128>>>(Lists{list_count, to_device(heads)}, sums);
    return verdict(to_host(sums, list_count) == expected);
}
