/* Between a node's parameters, as the runtime API has them, and its Action. */
#pragma once

#include "frontend/cuda/graph.h"
#include "frontend/cudart/entry.h"

/* Fills in the outputs among `params` too: an allocation's address, and a conditional node's bodies. */
CudaError action_from_params(CudaGraphNodeParams *params, Action *out);

/* A copy comes back as one between pitched pointers, whatever form it was given in. */
CudaGraphNodeParams params_of_node(Node *node);
CudaMemcpy3DParms params_of_copy(const Transfer *copy);
