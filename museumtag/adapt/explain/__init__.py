"""Why a picture got a label: Grad-CAM, LIME, SHAP and MM-SHAP."""
