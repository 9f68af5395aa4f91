"""A small chat with memory and branches, against any OpenAI-compatible endpoint.

    python examples/chat.py --model llama3.2                                # Ollama
    python examples/chat.py --url http://localhost:8080/v1 --model default  # llama.cpp

Type `/fork create NAME`, `/fork switch main` or `/fork compare`. End with Ctrl-D.
"""

import argparse
import json
import os
import sys
import urllib.request

from habitus import AIConversation, ChatMessage, HabitusError


def complete(url: str, model: str, messages: list[ChatMessage]) -> str:
    request = urllib.request.Request(
        f"{url.rstrip('/')}/chat/completions",
        json.dumps({"model": model, "messages": messages}).encode(),
        {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get('CHAT_API_KEY', 'none')}"},
    )
    with urllib.request.urlopen(request, timeout=600) as response:
        return json.load(response)["choices"][0]["message"]["content"] or ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", default="http://localhost:11434/v1", help="a key, if it needs one, is in CHAT_API_KEY")
    parser.add_argument("--model", required=True)
    parser.add_argument("--id", help="reopen this conversation")
    options = parser.parse_args()
    with AIConversation(id=options.id) as chat:
        print(f"Conversation {chat.id}", file=sys.stderr)
        while True:
            try:
                if not (line := input(f"{chat.conversation.current}> ")).strip():
                    continue
                if (answer := chat.record_interaction("user", line)) is None:
                    answer = complete(options.url, options.model, chat.get_ai_context())
                    chat.record_interaction("assistant", answer)
                print(answer)
            except HabitusError as error:
                print(error, file=sys.stderr)
            except OSError as error:
                print(f"{options.url} gave no answer: {error}", file=sys.stderr)
            except (EOFError, KeyboardInterrupt):
                return


if __name__ == "__main__":
    main()
