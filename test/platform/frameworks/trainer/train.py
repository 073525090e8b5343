from dataclasses import dataclass, field

import torch
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    HfArgumentParser,
    Trainer,
    TrainingArguments,
    set_seed,
)


@dataclass
class ModelArguments:
    hidden_size: int = field(default=32, metadata={"help": "The width of the encoder."})
    dropout: float = field(
        default=0.8,
        metadata={"help": "Applied to the embeddings, and after each layer."},
    )


@dataclass
class SmallTrainingArguments(TrainingArguments):
    learning_rate: float = 3e-3
    logging_steps: float = 10


def examples(size, data_seed):
    tokens = torch.randint(1, 9, (size, 4), generator=torch.Generator().manual_seed(data_seed))
    return [{"input_ids": row, "labels": int(row[0] > 4)} for row in tokens]


def compute_metrics(prediction):
    return {"accuracy": float((prediction.predictions.argmax(-1) == prediction.label_ids).mean())}


def main():
    parser = HfArgumentParser((ModelArguments, SmallTrainingArguments))
    model_args, training_args = parser.parse_args_into_dataclasses()
    set_seed(training_args.seed)
    config = BertConfig(
        vocab_size=9,
        hidden_size=model_args.hidden_size,
        hidden_dropout_prob=model_args.dropout,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    trainer = Trainer(
        model=BertForSequenceClassification(config),
        args=training_args,
        train_dataset=examples(160, 0),
        eval_dataset=examples(64, 1),
        compute_metrics=compute_metrics,
    )
    if training_args.do_train:
        result = trainer.train()
        trainer.save_model()
        trainer.log_metrics("train", result.metrics)
        trainer.save_metrics("train", result.metrics)
        trainer.save_state()
    if training_args.do_eval:
        metrics = trainer.evaluate()
        trainer.log_metrics("eval", metrics)
        trainer.save_metrics("eval", metrics)


if __name__ == "__main__":
    main()
