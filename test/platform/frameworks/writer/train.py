import argparse
import time

import torch
from torch.utils.tensorboard import SummaryWriter

parser = argparse.ArgumentParser(description="REINFORCE on a bandit with five arms")
parser.add_argument("--lr", type=float, default=0.01)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--episodes", type=int, default=400)
parser.add_argument("--advantage", action="store_true", help="subtract a running mean from the return")
args = parser.parse_args()

torch.manual_seed(args.seed)
writer = SummaryWriter(f"runs/bandit__{args.seed}__{int(time.time())}")
logits = torch.zeros(5, requires_grad=True)
optimizer = torch.optim.Adam([logits], lr=args.lr)
running = 10.0

for episode in range(args.episodes):
    policy = torch.distributions.Categorical(logits=logits)
    arm = policy.sample()
    reward = 8 + arm + torch.randn(())
    loss = -policy.log_prob(arm) * (reward - running if args.advantage else reward)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    running += 0.1 * (reward.item() - running)
    writer.add_scalar("losses/policy_loss", loss.item(), episode)
    writer.add_scalar("charts/episodic_return", reward.item(), episode)
    if episode % 50 == 0:
        print(f"episode={episode}, episodic_return={reward.item():.1f}")

writer.close()
