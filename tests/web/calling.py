"""What a program does with the API."""

import whichone


def begin(client, route="matches", **body):
    response = client.post(f"/api/{route}", json=body)
    assert response.status_code == 201, response.text
    return response.json()


def send(client, state, action, **body):
    route = "matches" if "agent" in state else "riddles"
    return client.post(f"/api/{route}/{state['id']}/{action}", json={"step": state["step"], **body})


def move(client, state, action, **body):
    response = send(client, state, action, **body)
    assert response.status_code == 200, response.text
    return response.json()


def play(client, state, truth, place):
    while not state["done"]:
        state = move(client, state, "answer", answer=truth(state["question"], place))
    return state


def read_back(response, tmp_path):
    (tmp_path / "game.jsonl").write_bytes(response.content)
    [game] = whichone.read_games(tmp_path / "game.jsonl")
    return game
