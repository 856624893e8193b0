"""train.py [TRACE]: one rank of a small PyTorch training job, placed by RANK and WORLD_SIZE."""

import contextlib
import sys

import torch
import torch.distributed as distributed

distributed.init_process_group("nccl", device_id=torch.device("cuda:0"))
rank = distributed.get_rank()
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1024, 1024, bias=False).cuda())
weights = torch.zeros(1 << 18, device="cuda")
gathered = torch.zeros(distributed.get_world_size() << 18, device="cuda")
with torch.profiler.profile() if sys.argv[1:] else contextlib.nullcontext() as profile:
    for _ in range(3):
        model(torch.ones(16, 1024).cuda()).sum().backward()
    distributed.broadcast(weights, 1)
    distributed.all_gather_into_tensor(gathered, weights)
    distributed.reduce_scatter_tensor(weights, gathered)
    distributed.all_to_all_single(torch.empty_like(gathered), gathered)
    if rank < 2:
        (distributed.recv if rank else distributed.send)(weights[:1000], 1 - rank)
    torch.cuda.synchronize()
if profile:
    profile.export_chrome_trace(sys.argv[1])
distributed.destroy_process_group()
