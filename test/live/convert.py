"""Downloads a SmolLM2 model and writes it as GGUF: convert.py NAME FILE.

llama.cpp's own converter is not in its conda package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download


def add_shape(out: Any, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(out: Any, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def add_tensors(out: Any, config: dict[str, Any], weights: bytes) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in safetensors.deserialize(weights):
        # A bfloat16 is the upper half of a float32.
        values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where the original rotates a head's two halves.
            values = values.reshape(count, 2, -1, tensor["shape"][1]).swapaxes(1, 2)
        # The conda build has no instructions for half floats, so full ones run faster.
        out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values.reshape(tensor["shape"]))


def main(model: str, target: str) -> None:
    def download(file: str) -> bytes:
        return Path(hf_hub_download(model, file)).read_bytes()

    config = json.loads(download("config.json"))
    out = gguf.GGUFWriter(target, "llama")
    add_shape(out, config)
    add_tokenizer(out, config, json.loads(download("tokenizer.json")))
    add_tensors(out, config, download("model.safetensors"))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
