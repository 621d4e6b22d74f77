class Model:
    pass
def load_model(path): return None
